// Finds the number of a site. For one that any thread has seen, that takes no lock and no system call.
#ifndef OMPTEL_JOURNAL_SITES_H
#define OMPTEL_JOURNAL_SITES_H

#include "journal.h"

#pragma GCC visibility push(hidden)

// A hash table from addresses to numbers, which is written under process_lock and read without it.
// So an entry keeps its key for ever, and a table that a larger one has replaced is not freed.
struct table {
  size_t mask, used;
  struct entry {
    uint64_t key;    // 0 if the entry is free
    uint64_t number; // 0 if it has none yet, or if its module may be gone
  } *entries;
  const struct table *replaced; // so that a leak checker can reach it
};
extern struct table *known_sites;

// The entry that has a key, or the free one that would get it.
INLINE struct entry *table_probe(const struct table *table, uint64_t key, bool *found) {
  for (size_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
    struct entry *e = &table->entries[i & table->mask];
    uint64_t seen = __atomic_load_n(&e->key, __ATOMIC_RELAXED); // the number is what publishes an entry
    if (!UNLIKELY(seen != key)) {
      *found = true;
      return e;
    }
    if (!seen) {
      *found = false;
      return e;
    }
  }
}

// A piece of data has another number than the code or the name at which it starts.
INLINE uint64_t site_key(const void *address, int role) {
  return ADDRESS(address) | (uint64_t)(role == ROLE_DATA) << 63;
}

COLD uint64_t site_add(const void *address, int role);

// The site number of an address, whose first sight gives it its role.
INLINE uint64_t site_of(const void *address, int role) {
  if (UNLIKELY(!address)) return 0;
  bool found;
  // Both loads pair with stores in journal_sites.c: the table is filled, and the site is in the journal.
  struct entry *e = table_probe(__atomic_load_n(&known_sites, __ATOMIC_ACQUIRE), site_key(address, role), &found);
  uint64_t number = found ? __atomic_load_n(&e->number, __ATOMIC_ACQUIRE) : 0;
  return UNLIKELY(!number) ? site_add(address, role) : number;
}

// The low bit of a site's number says that it lies in the OpenMP runtime or in this library.
INLINE bool site_in_runtime(uint64_t site) { return site & 1; }

// Changes when the numbers are forgotten, because a library has been unloaded.
extern uint32_t site_epoch;

// The address ranges of the user's modules. Mapped data inside one is a global variable.
enum { MAX_EXTENTS = 32, PIECE_BYTES = 256 << 10 };
extern struct extent {
  uintptr_t start, size;
} extents[MAX_EXTENTS];
extern size_t extent_count;

// The site of the piece of a module in which data lies, or 0. Readers find the variable by the
// address, so that the slices of an array need no site each.
INLINE uint64_t piece_of(const void *data) {
  // Pairs with the store in module_number.
  for (size_t i = __atomic_load_n(&extent_count, __ATOMIC_ACQUIRE); i--;) {
    uintptr_t offset = ADDRESS(data) - extents[i].start;
    if (offset < extents[i].size) return site_of((const char *)data - offset % PIECE_BYTES, ROLE_DATA);
  }
  return 0;
}

#pragma GCC visibility pop

#endif
