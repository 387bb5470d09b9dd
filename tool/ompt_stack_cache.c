// Recognizes a stack that the thread has had before, without walking it again.
//
// A route is the checks of one walk. The first route from a site and a stack depth is found
// by those two. Where a check fails, that check and the value that was seen lead to the next
// route, so that many callers of one function cost no search.
#include <errno.h>
#include <stdlib.h>

#include "ompt_callbacks.h"
#include "ompt_stack_cache.h"
#include "ompt_unwind.h"

// A cache that is full is emptied, and doubled up to the most.
enum { FIRST_SLOTS = 256, MOST_SLOTS = 1 << 15, BYTES_FOR_A_SLOT = 256 };

struct route {
  struct stack *stack;
  size_t count;
  struct check checks[];
};

struct key {
  uintptr_t a, b;
};

struct stack_cache {
  size_t size, used; // of slots
  struct slot_of_cache {
    struct key key;
    void *found; // a route, or under the key of its hash a stack
  } *slots;
  char *free, *end; // the memory of routes and stacks, which follows the slots
  uint32_t last_number;
  struct walk walk;
};

INLINE struct slot_of_cache *slot_for(const struct stack_cache *c, struct key key) {
  size_t i = (key.a * 31 + key.b) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
  for (;; i++) {
    struct slot_of_cache *slot = &c->slots[i & (c->size - 1)];
    if (!slot->found || (slot->key.a == key.a && slot->key.b == key.b)) return slot;
  }
}

static void put(struct stack_cache *c, struct key key, void *found) {
  *slot_for(c, key) = (struct slot_of_cache){key, found};
  c->used++;
}

static void *take(struct stack_cache *c, size_t bytes) {
  void *taken = c->free;
  c->free += bytes;
  return taken;
}

void stack_cache_empty(struct stack_cache *c) {
  memset(c->slots, 0, c->size * sizeof *c->slots);
  c->used = c->last_number = 0;
  c->free = (char *)(c->slots + c->size);
}

// Without more memory it keeps its size.
static void grow_and_empty(struct stack_cache *c) {
  size_t size = c->size ? 2 * c->size : FIRST_SLOTS;
  size_t bytes = size * (sizeof *c->slots + BYTES_FOR_A_SLOT);
  void *memory = size <= MOST_SLOTS ? malloc(bytes) : NULL;
  if (memory) {
    free(c->slots);
    c->slots = memory;
    c->size = size;
    c->end = (char *)memory + bytes;
  }
  if (c->slots) stack_cache_empty(c);
}

static bool is_full(const struct stack_cache *c) {
  const struct walk *w = &c->walk;
  size_t bytes = sizeof(struct route) + w->check_count * sizeof *w->checks + sizeof(struct stack) +
                 sizeof(struct calls) + w->count * sizeof(uintptr_t);
  return 2 * (c->used + 2) > c->size || bytes > (size_t)(c->end - c->free);
}
_Static_assert(sizeof(struct walk) <= FIRST_SLOTS * BYTES_FOR_A_SLOT, "an empty cache holds any stack");

// Returns the stack of the last walk. Several routes have one stack if a frame's size varies.
static struct stack *stack_of_walk(struct stack_cache *c, const void *code, struct origins origins) {
  const struct walk *w = &c->walk;
  size_t own = 0, hash = (size_t)origins.worker << 16 | origins.team;
  while (own < w->count && is_own_code(w->frames[own].code)) own++;
  size_t count = w->count - own;
  size_t bytes = sizeof(struct calls) + count * sizeof(uintptr_t);
  struct calls *calls = take(c, bytes);
  memset(calls, 0, sizeof *calls); // its padding is compared too
  calls->count = (uint16_t)count;
  calls->in_runtime = (uint16_t)frames_in_runtime(w->frames + own, count, code);
  calls->origins = origins;
  calls->whole = w->whole;
  calls->in_deferred_task = in_deferred_task();
  for (size_t i = 0; i < count; i++) {
    calls->code[i] = w->frames[own + i].code;
    hash = (hash ^ calls->code[i]) * UINT64_C(0x100000001b3);
  }

  struct key key = {UINTPTR_MAX, hash}; // a route's key begins with an address
  struct stack *stack = slot_for(c, key)->found;
  if (stack && stack->calls->count == count && !memcmp(stack->calls, calls, bytes)) {
    c->free -= bytes;
    return stack;
  }
  stack = take(c, sizeof *stack);
  *stack = (struct stack){.number = ++c->last_number, .calls = calls};
  put(c, key, stack);
  return stack;
}

// Walks the stack, and keeps its route under the key at which the search ended.
COLD static struct stack *learn(struct stack_cache *c, struct key first, struct key last,
                                const uintptr_t *anchor, const void *code, struct origins origins) {
  unwind(&c->walk, anchor);
  if (is_full(c)) {
    grow_and_empty(c);
    last = first;
  }
  struct stack *stack = stack_of_walk(c, code, origins);
  size_t bytes = c->walk.check_count * sizeof(struct check);
  if (bytes) {
    struct route *route = take(c, sizeof *route + bytes);
    *route = (struct route){stack, c->walk.check_count};
    memcpy(route->checks, c->walk.checks, bytes);
    put(c, last, route);
  }
  return stack;
}

COLD static struct stack_cache *new_cache(void) {
  int saved_errno = errno;
  struct stack_cache *c = calloc(1, sizeof *c);
  if (c) grow_and_empty(c);
  if (c && !c->slots) {
    free(c);
    c = NULL;
  }
  errno = saved_errno;
  return c;
}

NOINLINE struct stack *stack_cache_find(struct stack_cache **cache, const void *code, struct origins origins) {
  if (UNLIKELY(!*cache)) {
    *cache = new_cache();
    if (!*cache) return NULL;
  }
  const uintptr_t *anchor = __builtin_frame_address(0);
  struct key first = {ADDRESS(code) ^ (uint64_t)origins.team << 48, ADDRESS(anchor) ^ (uint64_t)origins.worker << 48};
  struct key key = first;
  for (const struct route *route; (route = slot_for(*cache, key)->found);) {
    const struct check *check = route->checks, *end = check + route->count;
    while (check < end && *check->at == check->value) check++;
    if (check == end) return route->stack;
    key = (struct key){ADDRESS(check), *check->at};
  }
  int saved_errno = errno;
  struct stack *stack = learn(*cache, first, key, anchor, code, origins);
  errno = saved_errno; // this also keeps the anchor's frame alive during the walk
  return stack;
}
