// Finds the function that a preloaded library's own function hides.
#ifndef OMPTEL_ORIGINAL_H
#define OMPTEL_ORIGINAL_H

// Zero is ready. The fields order no other memory.
struct original {
  void *symbol;
  unsigned long long missing_at; // the count of loads when it was last not found
};

__attribute__((visibility("hidden"))) void *original_search(struct original *cache, const char *name);

// Returns the next definition of a name after this library's, or NULL.
static inline void *original(struct original *cache, const char *name) {
  return __atomic_load_n(&cache->symbol, __ATOMIC_RELAXED) ?: original_search(cache, name);
}

#endif
