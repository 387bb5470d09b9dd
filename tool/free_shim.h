// What the preloaded libomptel-free.so exports for libomptel.so.
#ifndef OMPTEL_FREE_SHIM_H
#define OMPTEL_FREE_SHIM_H

#include <stddef.h>

// It is called before the memory ends.
typedef void free_watcher(void *address, size_t size, const void *caller);

__attribute__((visibility("default"), weak)) void omptel_watch_free(free_watcher *function);

#endif
