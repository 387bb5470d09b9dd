// An executable is one code object, an ELF file, which is loaded into device memory.
// A handle is the address of its object, and nothing here is freed.
#include "mock.h"

#include <stdlib.h>
#include <string.h>

struct executable {
  const Elf64_Ehdr *image;
  char *memory;
};

struct symbol {
  char *address;
  uint32_t bytes;
  bool is_kernel;
};

static uint64_t keep(const void *object, size_t bytes) { return (uint64_t)memcpy(malloc(bytes), object, bytes); }

static hsa_status_t load(hsa_executable_t handle, hsa_agent_t agent, const Elf64_Ehdr *image) {
  LOG_CALL("device=%d", device_of(agent));
  if (memcmp(image, ELFMAG, SELFMAG)) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  const Elf64_Phdr *first = image_at(image, image->e_phoff), *end = first + image->e_phnum;
  size_t bytes = 0;
  for (const Elf64_Phdr *segment = first; segment < end; segment++)
    if (segment->p_vaddr + segment->p_memsz > bytes) bytes = segment->p_vaddr + segment->p_memsz;
  char *memory = memset(allocation_make(bytes, device_of(agent)), 0, bytes);
  for (const Elf64_Phdr *segment = first; segment < end; segment++)
    if (segment->p_type == PT_LOAD)
      memcpy(memory + segment->p_vaddr, image_at(image, segment->p_offset), segment->p_filesz);
  *(struct executable *)handle.handle = (struct executable){image, memory};
  return HSA_STATUS_SUCCESS;
}

// LLVM 19 loads by these two.

hsa_status_t hsa_code_object_deserialize(void *image, size_t bytes, const char *options, hsa_code_object_t *object) {
  object->handle = keep(image, bytes);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_t object,
                                             const char *options) {
  return load(executable, agent, (void *)object.handle);
}

// LLVM 22 loads by these two.

hsa_status_t hsa_code_object_reader_create_from_memory(const void *image, size_t bytes,
                                                       hsa_code_object_reader_t *reader) {
  reader->handle = keep(image, bytes);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char *options,
                                                   hsa_loaded_code_object_t *loaded) {
  return load(executable, agent, (void *)reader.handle);
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *executable) {
  executable->handle = (uint64_t)calloc(1, sizeof(struct executable));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *errors) {
  *errors = 0;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options) { return HSA_STATUS_SUCCESS; }
hsa_status_t hsa_executable_destroy(hsa_executable_t executable) { return HSA_STATUS_SUCCESS; }
hsa_status_t hsa_code_object_destroy(hsa_code_object_t object) { return HSA_STATUS_SUCCESS; }
hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) { return HSA_STATUS_SUCCESS; }

// A kernel's symbol is that of its descriptor, whose name ends in .kd.
hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name, const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *found) {
  LOG_CALL("%s", name);
  const struct executable *executable = (void *)handle.handle;
  const Elf64_Sym *entry = image_symbol(executable->image, name);
  if (!entry) return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  const char *dot = strrchr(name, '.');
  struct symbol symbol = {executable->memory + entry->st_value, entry->st_size, dot && !strcmp(dot, ".kd")};
  found->handle = keep(&symbol, sizeof symbol);
  return HSA_STATUS_SUCCESS;
}

// The head of a kernel's descriptor, as LLVM's guide to AMDGPU gives it.
struct descriptor {
  uint32_t group_bytes, private_bytes, argument_bytes;
};

size_t kernel_argument_bytes(uint64_t kernel_object) { return ((struct descriptor *)kernel_object)->argument_bytes; }

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle, hsa_executable_symbol_info_t attribute,
                                            void *value) {
  const struct symbol *symbol = (void *)handle.handle;
  const struct descriptor *kernel = (void *)symbol->address;
  switch (attribute) {
  case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
    *(hsa_symbol_kind_t *)value = symbol->is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE;
    break;
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: *(void **)value = symbol->address; break;
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: *(uint32_t *)value = symbol->bytes; break;
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE: *(uint32_t *)value = kernel->argument_bytes; break;
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE: *(uint32_t *)value = kernel->group_bytes; break;
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE: *(uint32_t *)value = kernel->private_bytes; break;
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: *(bool *)value = false; break;
  default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  return HSA_STATUS_SUCCESS;
}
