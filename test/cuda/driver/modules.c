// A module is a cubin: an ELF file, whose symbol table gives its kernels and globals.
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
  const Elf64_Ehdr *elf; // the plugin keeps the image until it unloads the module
  struct global {
    struct global *next;
    const Elf64_Sym *symbol;
    void *memory;
  } *globals;
};

// Each kernel has a section of constants. On sm_90 its arguments follow 0x210 bytes of the driver's.
static size_t argument_bytes(CUmodule module, const char *kernel) {
  static const char prefix[] = ".nv.constant0.";
  const char *names = image_at(module->elf, image_section(module->elf, module->elf->e_shstrndx)->sh_offset);
  for (size_t i = 0; i < module->elf->e_shnum; i++) {
    const Elf64_Shdr *section = image_section(module->elf, i);
    const char *name = names + section->sh_name;
    if (!strncmp(name, prefix, strlen(prefix)) && !strcmp(name + strlen(prefix), kernel))
      return section->sh_size - 0x210;
  }
  return 0;
}

// A global gets its memory, and its initial value, when it is first asked for.
static void *memory_of(CUmodule module, const Elf64_Sym *symbol) {
  for (struct global *global = module->globals; global; global = global->next)
    if (global->symbol == symbol) return global->memory;
  struct global *global = malloc(sizeof *global);
  *global = (struct global){module->globals, symbol, calloc(1, symbol->st_size + 1)};
  module->globals = global;
  const Elf64_Shdr *home = image_section(module->elf, symbol->st_shndx < module->elf->e_shnum ? symbol->st_shndx : 0);
  if (home->sh_type == SHT_PROGBITS && symbol->st_value + symbol->st_size <= home->sh_size)
    memcpy(global->memory, image_at(module->elf, home->sh_offset + symbol->st_value), symbol->st_size);
  return global->memory;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  LOG_CALL();
  if (memcmp(image, ELFMAG, SELFMAG)) return CUDA_ERROR_INVALID_IMAGE;
  *module = calloc(1, sizeof **module);
  (*module)->elf = image;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  LOG_CALL();
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  LOG_CALL("%s", name);
  if (!image_symbol(module->elf, name)) return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){strdup(name), argument_bytes(module, name)};
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *memory, size_t *bytes, CUmodule module, const char *name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  LOG_CALL("%s", name);
  const Elf64_Sym *symbol = image_symbol(module->elf, name);
  if (!symbol) return CUDA_ERROR_NOT_FOUND;
  pthread_mutex_lock(&lock);
  *memory = (CUdeviceptr)memory_of(module, symbol);
  pthread_mutex_unlock(&lock);
  *bytes = symbol->st_size;
  return CUDA_SUCCESS;
}
