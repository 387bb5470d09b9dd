// Tells the tool of the declare target variables, which no callback announces.
#define _GNU_SOURCE
#include "globals.h"

#include <stdbool.h>
#include <string.h>

struct image {
  const char *start, *end, *entries, *entries_end;
};

struct library {
  int32_t image_count;
  const struct image *images;
  const char *entries, *entries_end;
};

// An entry of a library's table up to LLVM 19, and from 20.
struct old_entry {
  void *address, *name;
  uint64_t size;
  uint32_t flags, data;
};

struct entry {
  uint64_t zero;
  uint16_t version, language;
  uint32_t flags;
  void *address, *name;
  uint64_t size, data, more;
};

enum { OPENMP = 1, ENTER_CLAUSE = 2 }; // any other flag makes it a link, a function or a requirement

static global_watcher *watcher; // set while the tool starts, inside the first registration; orders no other memory

void omptel_watch_globals(global_watcher *function) { __atomic_store_n(&watcher, function, __ATOMIC_RELAXED); }

// C++ may compute a variable's first value on each side, after the library has been registered.
static bool has_constructors(const struct library *library) {
  static const char symbol[] = "_GLOBAL__sub_I_";
  for (const struct image *image = library->images; image < library->images + library->image_count; image++)
    if (memmem(image->start, (size_t)(image->end - image->start), symbol, strlen(symbol))) return true;
  return false;
}

static bool is_zero(const char *bytes, size_t size) { return !*bytes && !memcmp(bytes, bytes + 1, size - 1); }

// Returns the entry at a place in a library's table, in the newer form, and moves the place past it.
static struct entry next_entry(const char **at) {
  const struct entry *new = (const void *)*at;
  if (!new->zero && new->version == 1 && new->language < 256) {
    *at += sizeof *new;
    return *new;
  }
  const struct old_entry *old = (const void *)*at;
  *at += sizeof *old;
  return (struct entry){.language = OPENMP, .flags = old->flags, .address = old->address, .size = old->size};
}

void note_library(const struct library *library, bool loaded) {
  global_watcher *tell = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  if (!tell) return;
  bool constructs = loaded && has_constructors(library);
  for (const char *at = library->entries; at < library->entries_end;) {
    struct entry e = next_entry(&at);
    if (e.language != OPENMP || e.flags & ~ENTER_CLAUSE || !e.address || !e.size) continue;
    if (!loaded)
      tell(e.address, e.size, GLOBAL_UNLOADED);
    else
      tell(e.address, e.size, constructs && is_zero(e.address, e.size) ? GLOBAL_COMPUTED : GLOBAL_CONSTANT);
  }
}
