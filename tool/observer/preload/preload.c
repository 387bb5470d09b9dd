// The way to the observer, and the C library's allocators.
#define _GNU_SOURCE
#include "preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <valgrind.h>

uintptr_t omptel_request(enum request request, const uintptr_t a[5]) {
  return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, OBSERVER_REQUESTS | request, a[0], a[1], a[2], a[3], a[4]);
}

// RTLD_NEXT does not see what came with a library that was opened by RTLD_LOCAL.
void *find_next(const char *name, const void *caller) {
  static THREAD_LOCAL volatile bool searching; // an older dlsym calls calloc, and does without if that fails
  if (searching && !__builtin_strcmp(name, "calloc")) return NULL;
  int saved_errno = errno;
  searching = true;
  void *function = dlsym(RTLD_NEXT, name);
  searching = false;
  Dl_info module;
  void *library = !function && dladdr(caller, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (library) function = dlsym(library, name);
  errno = saved_errno;
  return function;
}

// Valgrind has given the program its path in the place of its name. The program's children need none of this.
__attribute__((constructor)) static void restore_start(int count, char **arguments) {
  char *name = getenv("OMPTEL_OBSERVED_AS");
  if (name && count > 0) program_invocation_name = arguments[0] = name;
  unsetenv("OMPTEL_OBSERVED_AS");
  unsetenv("VALGRIND_LIB");
}

// The heap. The observer may ask for room around a block. `call` allocates `total` bytes.
#define ALLOCATE(bytes, alignment, zeroed, call)                                                  \
  ({                                                                                              \
    size_t total = (bytes) + OBSERVE(ALLOCATING, bytes, alignment);                               \
    uintptr_t block = (uintptr_t)(call);                                                          \
    (void *)OBSERVE(ALLOCATED, block, zeroed, (uintptr_t)__builtin_return_address(0));            \
  })

void *malloc(size_t bytes) { return ALLOCATE(bytes, 1, false, NEXT(malloc)(total)); }

void *calloc(size_t count, size_t size) {
  __typeof__(&calloc) next_calloc = NEXT(calloc);
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || !next_calloc) {
    errno = ENOMEM;
    return NULL;
  }
  return ALLOCATE(bytes, 1, true, next_calloc(1, total));
}

void *memalign(size_t alignment, size_t bytes) {
  return ALLOCATE(bytes, alignment, false, NEXT(memalign)(alignment, total));
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  return ALLOCATE(bytes, alignment, false, NEXT(aligned_alloc)(alignment, total));
}

int posix_memalign(void **result, size_t alignment, size_t bytes) {
  int error;
  void *memory = NULL;
  memory = ALLOCATE(bytes, alignment, false, (error = NEXT(posix_memalign)(&memory, alignment, total)) ? NULL : memory);
  if (error) return error;
  OBSERVE(WRITE, (uintptr_t)result, sizeof *result);
  *result = memory;
  return 0;
}

void free(void *memory) {
  for (uintptr_t answer = memory ? FREE_MORE : 0; answer & FREE_MORE; memory = NULL) {
    answer = OBSERVE(FREEING, (uintptr_t)memory);
    NEXT(free)((void *)(answer & ~(uintptr_t)FREE_MORE));
  }
}

void *realloc(void *memory, size_t bytes) {
  if (memory) OBSERVE(FREEING, (uintptr_t)memory); // which is no device's, and so has no room around it
  return ALLOCATE(bytes, 1, false, NEXT(realloc)(memory, total));
}

void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  void *memory = NEXT(mmap)(address, bytes, protection, flags, file, offset);
  if (memory != MAP_FAILED) OBSERVE(MMAPPED, (uintptr_t)memory, bytes);
  return memory;
}
