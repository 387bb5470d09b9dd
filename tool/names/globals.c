// Tells the tool of the declare target variables, which no callback announces.
#define _GNU_SOURCE
#include "globals.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

enum { OPENMP = 1, ENTER_CLAUSE = 2, REQUIREMENTS = 0x10 }; // any other flag makes it a link or a function
enum { CONSTRUCTOR = 2 };                                   // the flags of such a kernel
enum { UNIFIED_SHARED_MEMORY = 8 };                         // in the data of the requirements

// These are set while the tool starts, inside the first registration, and order no other memory.
static global_watcher *watcher;
static bool finds_computed;

void omptel_watch_globals(global_watcher *function, bool find_computed) {
  __atomic_store_n(&finds_computed, find_computed, __ATOMIC_RELAXED);
  __atomic_store_n(&watcher, function, __ATOMIC_RELAXED);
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
  return (struct entry){
      .language = OPENMP, .flags = old->flags, .address = old->address, .name = old->name, .size = old->size,
      .data = old->data};
}

// C++ may compute a variable's first value on each side, after the library has been registered.
static bool has_constructors(const struct library *library) {
  static const char symbol[] = "_GLOBAL__sub_I_";
  for (const struct image *image = library->images; image < library->images + library->image_count; image++)
    if (memmem(image->start, (size_t)(image->end - image->start), symbol, strlen(symbol))) return true;
  for (const char *at = library->entries; at < library->entries_end;) { // Intel's are kernels, with a flag
    struct entry e = next_entry(&at);
    if (e.flags == CONSTRUCTOR && !e.size) return true;
  }
  return false;
}

static bool is_variable(struct entry e) {
  return e.language == OPENMP && !(e.flags & ~ENTER_CLAUSE) && e.address && e.size;
}

void note_requirements(uint64_t flags) {
  global_watcher *tell = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  if (tell && flags & UNIFIED_SHARED_MEMORY) tell(NULL, GLOBAL_SHARES_MEMORY);
}

// The libraries that are loaded, if a tool watches them.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loaded {
  struct loaded *next;
  const struct library *library;
  size_t count;
  struct global variables[];
} *libraries;

static void load(const struct library *library, global_watcher *tell) {
  size_t most = (size_t)(library->entries_end - library->entries) / sizeof(struct old_entry);
  struct loaded *l = calloc(1, sizeof *l + most * sizeof *l->variables);
  if (!l) return;
  bool constructs = __atomic_load_n(&finds_computed, __ATOMIC_RELAXED) && has_constructors(library);
  for (const char *at = library->entries; at < library->entries_end;) {
    struct entry e = next_entry(&at);
    if (e.flags == REQUIREMENTS) note_requirements(e.data);
    if (!is_variable(e)) continue;
    struct global *variable = &l->variables[l->count++];
    *variable = (struct global){(uintptr_t)e.address, e.size, e.name, constructs && is_zero(e.address, e.size)};
    tell(variable, GLOBAL_LOADED);
  }
  l->library = library;
  pthread_mutex_lock(&lock);
  l->next = libraries;
  libraries = l;
  pthread_mutex_unlock(&lock);
}

static void unload(const struct library *library, global_watcher *tell) {
  pthread_mutex_lock(&lock);
  struct loaded **link = &libraries, *l;
  while ((l = *link) && l->library != library) link = &l->next;
  if (l) *link = l->next;
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; l && i < l->count; i++) tell(&l->variables[i], GLOBAL_UNLOADED);
  free(l);
}

void note_library(const struct library *library, bool loaded) {
  global_watcher *tell = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  if (tell) (loaded ? load : unload)(library, tell);
}

#define EACH_IMAGE(l, image)                                \
  for (const struct loaded *l = libraries; l; l = l->next) \
    for (const struct image *image = l->library->images; image < l->library->images + l->library->image_count; image++)

// The compiler may have put a header before the image.
const void *omptel_image_origin(const void *bytes, size_t size) {
  enum { LONGEST_HEADER = 4096 };
  const char *origin = NULL;
  pthread_mutex_lock(&lock);
  EACH_IMAGE(l, image) {
    size_t length = (size_t)(image->end - image->start);
    if (!origin && length - size < LONGEST_HEADER) origin = memmem(image->start, length, bytes, size);
  }
  pthread_mutex_unlock(&lock);
  return origin;
}

bool omptel_image_global(const void *origin, size_t index, struct global *variable) {
  bool found = false;
  pthread_mutex_lock(&lock);
  EACH_IMAGE(l, image) {
    if ((const char *)origin < image->start || (const char *)origin >= image->end || index >= l->count) continue;
    *variable = l->variables[index];
    found = true;
  }
  pthread_mutex_unlock(&lock);
  return found;
}
