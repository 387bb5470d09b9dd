// Hashes of what copies carry, by the xxHash library. Host memory is read only
// when it is known to hold the data, and while the construct still needs it.
#include <dlfcn.h>
#include <stdlib.h>

#include "message.h"
#include "ompt_callbacks.h"
#include "settings.h"

enum { MAX_ARRIVING = 1024 };

struct copy {
  uint64_t id, hash;
  const void *data; // NULL once hashed
  size_t bytes;
};

struct hashing {
  bool region_waits; // the open region ends only after its copies have
  bool have_current;
  struct copy current;
  size_t arriving_count;
  struct copy arriving[MAX_ARRIVING];
};

static uint64_t (*xxh)(const void *, size_t, uint64_t seed);

void hash_init(void) {
  void *library = open_beside_library("omptel/libxxhash.so.0", RTLD_NOW); // a package of omptel has one
  if (!library) library = dlopen("libxxhash.so.0", RTLD_NOW);
  if (library) *(void **)&xxh = dlsym(library, "XXH3_64bits_withSeed") ?: dlsym(library, "XXH64");
  dlerror();
  if (xxh) return;
  settings.hash = 0;
  message(LOG_WARN, "OMPTEL_HASH is off: libxxhash.so.0 is not installed (libxxhash0, or xxhash-libs)");
}

static struct hashing *state_of(struct thread *t) {
  if (!t->hashing) t->hashing = calloc(1, sizeof *t->hashing);
  return t->hashing;
}

static void record_copy(struct thread *t, const struct copy *c) {
  uint64_t hash = c->data ? xxh(c->data, c->bytes, 0) : c->hash;
  record(t, INSTANT, CONTENT_RECORD(.id = c->id, .hash = hash));
}

// A copy to the device is hashed at once. A copy from it is hashed when its data
// has arrived: at the copy's end on a synchronous device, and otherwise at the
// end of a region that waits for its copies.
bool hash_copy_begins(struct thread *t, uint64_t id, bool outbound, const void *host, size_t bytes,
                      bool synchronous, bool in_region) {
  struct hashing *h = host && bytes ? state_of(t) : NULL;
  if (!h) return false;
  struct copy c = {.id = id, .data = outbound ? NULL : host, .bytes = bytes};
  if (outbound) c.hash = xxh(host, bytes, 0);
  h->have_current = outbound || synchronous;
  if (h->have_current)
    h->current = c;
  else if (in_region && h->region_waits && h->arriving_count < MAX_ARRIVING)
    h->arriving[h->arriving_count++] = c;
  else
    return false;
  return true;
}

void hash_copy_ended(struct thread *t) {
  struct hashing *h = t->hashing;
  if (h && h->have_current) record_copy(t, &h->current);
  if (h) h->have_current = false;
}

// What an earlier region left is dropped: its memory may be gone.
void hash_region_begins(struct thread *t, bool waits) {
  struct hashing *h = state_of(t);
  if (!h) return;
  h->region_waits = waits;
  h->arriving_count = 0;
}

void hash_region_ended(struct thread *t) {
  for (size_t i = 0; t->hashing && i < t->hashing->arriving_count; i++)
    record_copy(t, &t->hashing->arriving[i]);
  hash_region_begins(t, false);
}
