// The library that Valgrind preloads into an observed process. It tells the observer what loads and stores do not:
// where the heap's blocks are, and which bytes a call stands for. Its own accesses are not observed.
#ifndef OMPTEL_OBSERVER_PRELOAD_H
#define OMPTEL_OBSERVER_PRELOAD_H

#include <stdbool.h>
#include <stddef.h>

#include "../../observer_requests.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

__attribute__((visibility("hidden"))) void *find_next(const char *name, const void *caller);

// The function that a call would have reached without this library, or NULL.
#define NEXT_AS(type, name)                                                      \
  ({                                                                             \
    static void *next; /* orders no other memory */                              \
    if (!next) next = find_next(name, __builtin_return_address(0));              \
    (type)next;                                                                  \
  })
#define NEXT(name) NEXT_AS(__typeof__(&name), #name)

#endif
