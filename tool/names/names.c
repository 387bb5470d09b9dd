// libomptel-names.so, which `omptel run` preloads. The compiler passes
// the names in map clauses to libomptarget, and OMPT does not pass them on.
//
// Each wrapper must end in a tail call, or the runtime would report this file
// as the source of every region. GCC 12 has no musttail, so the Makefile fixes
// the flags that give one, and test/lit/findings/names.c checks the sites.
//
// The wrappers are exported only under libomptarget's symbol version, and not as the default one. So
// they take only the calls of code that was linked with it, and a weak reference elsewhere stays null.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

#include "globals.h"
#include "items.h"

static int find_runtime(struct dl_phdr_info *info, size_t size, void *path) {
  (void)size;
  *(const char **)path = info->dlpi_name;
  return strstr(info->dlpi_name, "libomptarget.so") != NULL;
}

// RTLD_NEXT does not see a runtime that came with a library opened by RTLD_LOCAL.
__attribute__((noinline)) static void *find_original(void **cache, const char *name) {
  int saved_errno = errno;
  const char *path;
  void *function = dlsym(RTLD_NEXT, name);
  if (!function && dl_iterate_phdr(find_runtime, &path)) function = dlsym(dlopen(path, RTLD_NOW | RTLD_NOLOAD), name);
  __atomic_store_n(cache, function, __ATOMIC_RELAXED); // orders no other memory
  errno = saved_errno;
  return function;
}

#define EXPORT(name) __asm__(".symver wrap_" #name ", " #name "@VERS1.0")

#define ORIGINAL(name)                                                                  \
  ({                                                                                    \
    static void *cache;                                                                 \
    void *known = __atomic_load_n(&cache, __ATOMIC_RELAXED);                            \
    (__typeof__(&wrap_##name))(known ? known : find_original(&cache, #name));           \
  })
#define FORWARD(name, ...) \
  EXPORT(name);            \
  return ORIGINAL(name)(__VA_ARGS__)

#define NOTE(...) note_construct(__builtin_return_address(0), __VA_ARGS__)

struct kernel_arguments {
  uint32_t version, count;
  void **bases, **starts;
  int64_t *sizes, *types;
  char **names;
};

int wrap___tgt_target_kernel(void *ident, int64_t device, int32_t teams, int32_t threads, void *entry,
                             struct kernel_arguments *a) {
  NOTE((int)a->count, a->bases, a->starts, a->sizes, a->types, a->names);
  FORWARD(__tgt_target_kernel, ident, device, teams, threads, entry, a);
}

// icx 2025 calls this for nowait. The last four are about dependences.
int wrap___tgt_target_kernel_nowait(void *ident, int64_t device, int32_t teams, int32_t threads, void *entry,
                                    struct kernel_arguments *a, int32_t n, void *list, int32_t m, void *other_list) {
  NOTE((int)a->count, a->bases, a->starts, a->sizes, a->types, a->names);
  FORWARD(__tgt_target_kernel_nowait, ident, device, teams, threads, entry, a, n, list, m, other_list);
}

// icx 2024 launches by these two.
#define LAUNCH_PARAMETERS                                                                                 \
  void *ident, int64_t device, void *entry, int32_t count, void **bases, void **starts, int64_t *sizes, \
      int64_t *types, char **names, void **mappers
#define LAUNCH_ARGUMENTS ident, device, entry, count, bases, starts, sizes, types, names, mappers

int wrap___tgt_target_mapper(LAUNCH_PARAMETERS) {
  NOTE(count, bases, starts, sizes, types, names);
  FORWARD(__tgt_target_mapper, LAUNCH_ARGUMENTS);
}

int wrap___tgt_target_teams_mapper(LAUNCH_PARAMETERS, int32_t teams, int32_t threads) {
  NOTE(count, bases, starts, sizes, types, names);
  FORWARD(__tgt_target_teams_mapper, LAUNCH_ARGUMENTS, teams, threads);
}

// A mapper calls this for each thing that it maps.
void wrap___tgt_push_mapper_component(void *mapper, void *base, void *start, int64_t size, int64_t type, char *name) {
  note_component((struct map_item){(uintptr_t)start, (uintptr_t)size, (uint64_t)type, name, false});
  FORWARD(__tgt_push_mapper_component, mapper, base, start, size, type, name);
}

void *wrap_omp_get_mapped_ptr(const void *host, int device) {
  note_mapped_pointer();
  FORWARD(omp_get_mapped_ptr, host, device);
}

// The first of these starts the tool. It is no region, so it needs no tail call.
void wrap___tgt_register_lib(struct library *library) {
  EXPORT(__tgt_register_lib);
  restart_observed(library, __builtin_return_address(0));
  ORIGINAL(__tgt_register_lib)(library);
  note_library(library, true);
}

// From LLVM 19 on, a library's table has these instead.
void wrap___tgt_register_requires(int64_t flags) {
  note_requirements((uint64_t)flags);
  FORWARD(__tgt_register_requires, flags);
}

void wrap___tgt_unregister_lib(struct library *library) {
  note_library(library, false);
  FORWARD(__tgt_unregister_lib, library);
}

// The nowait forms have four more arguments, about dependences.
#define PARAMETERS                                                                        \
  void *ident, int64_t device, int32_t count, void **bases, void **starts, int64_t *sizes, \
      int64_t *types, char **names, void **mappers
#define ARGUMENTS ident, device, count, bases, starts, sizes, types, names, mappers
#define WRAP(construct)                                                                        \
  void wrap___tgt_target_data_##construct##_mapper(PARAMETERS) {                               \
    NOTE(count, bases, starts, sizes, types, names);                                           \
    FORWARD(__tgt_target_data_##construct##_mapper, ARGUMENTS);                                \
  }                                                                                            \
  void wrap___tgt_target_data_##construct##_nowait_mapper(PARAMETERS, int32_t n, void *list,   \
                                                          int32_t m, void *other_list) {       \
    NOTE(count, bases, starts, sizes, types, names);                                           \
    FORWARD(__tgt_target_data_##construct##_nowait_mapper, ARGUMENTS, n, list, m, other_list); \
  }

WRAP(begin)
WRAP(end)
WRAP(update)
