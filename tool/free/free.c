// libomptel-free.so, which `omptel run --check` preloads, so that the check sees memory end while it is mapped.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

#include "../free_shim.h"

// These order no other memory.
static free_watcher *watcher; // set while the tool starts
static __typeof__(&free) next_free;
static __typeof__(&realloc) next_realloc;

void omptel_watch_free(free_watcher *function) { __atomic_store_n(&watcher, function, __ATOMIC_RELAXED); }

// AddressSanitizer frees memory while it starts, and has no shadow then.
#define UNCHECKED __attribute__((no_sanitize("address")))

UNCHECKED static void tell(void *memory, const void *caller) {
  free_watcher *function = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  if (function && memory) function(memory, malloc_usable_size(memory), caller);
}

UNCHECKED void free(void *memory) {
  static __thread __attribute__((tls_model("initial-exec"))) volatile bool searching; // dlsym may call free
  if (!__atomic_load_n(&next_free, __ATOMIC_RELAXED)) {
    if (searching) return;
    searching = true;
    __atomic_store_n(&next_free, dlsym(RTLD_NEXT, "free"), __ATOMIC_RELAXED);
    searching = false;
  }
  tell(memory, __builtin_return_address(0));
  next_free(memory);
}

// The old block has ended even if the new one has its address, since the next run's may not.
void *realloc(void *memory, size_t size) {
  if (!__atomic_load_n(&next_realloc, __ATOMIC_RELAXED))
    __atomic_store_n(&next_realloc, dlsym(RTLD_NEXT, "realloc"), __ATOMIC_RELAXED);
  tell(memory, __builtin_return_address(0));
  return next_realloc(memory, size);
}
