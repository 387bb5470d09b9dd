// The stacks that a thread has had, for ompt_stacks.c.
#ifndef OMPTEL_OMPT_STACK_CACHE_H
#define OMPTEL_OMPT_STACK_CACHE_H

#include "base.h"

#pragma GCC visibility push(hidden)

// What completes a thread's stack; see ompt_stacks.c.
struct origins {
  uint16_t worker, team;
};

// The return addresses of a thread at one moment, and what else decides its recorded stack.
struct calls {
  uint16_t count;
  uint16_t in_runtime; // how many inner ones the runtime seems to have, for one that is not known by its name
  struct origins origins;
  bool whole;
  bool in_deferred_task;
  uintptr_t code[]; // innermost first
};

struct stack {
  uint32_t number;    // among the thread's; it is used again after the cache is emptied
  uint16_t as_origin; // of the parallel regions that it begins; 0 until there is one
  bool may_unload;    // a library with one of its calls could be unloaded
  uint64_t written;   // says when the journal last got it; 0 if never
  struct calls *calls;
};

struct stack_cache;

// Returns the calling thread's stack, or NULL without memory. code is the return
// address that the runtime gave. The result is valid until the next call.
struct stack *stack_cache_find(struct stack_cache **cache, const void *code, struct origins origins);
void stack_cache_empty(struct stack_cache *cache);

#pragma GCC visibility pop

#endif
