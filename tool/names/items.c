// Keeps the items of each thread's constructs, and finds the one that an operation belongs to.
#define _GNU_SOURCE
#include "items.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct list {
  size_t count, capacity;
  struct map_item *items;
};

// These are copies, since nothing here may rely on being told that the compiler's arrays are gone.
struct construct {
  struct list clauses;
  struct list components; // of mappers, which may be millions
  bool sorted;            // the components, by their starts
};

// A kernel on the host plugin can begin a construct inside another. They are kept
// in a ring, so that those whose end is never told do not add up.
enum { DEEPEST = 8 };
static __thread struct constructs {
  unsigned depth;
  struct construct ring[DEEPEST];
} *own;

// Once the program has called omp_get_mapped_ptr, each construct has an item at address 0 that says so.
static bool pointers_taken;

static pthread_key_t exit_key;
static bool have_exit_key;

static void on_thread_exit(void *ended) {
  struct constructs *all = ended;
  for (int i = 0; i < DEEPEST; i++) {
    free(all->ring[i].clauses.items);
    free(all->ring[i].components.items);
  }
  free(all);
  own = NULL;
}

__attribute__((constructor)) static void make_exit_key(void) { have_exit_key = !pthread_key_create(&exit_key, on_thread_exit); }

static struct construct *current(void) { return own ? &own->ring[own->depth % DEEPEST] : NULL; }

// Without memory, the item stays unknown.
static void append(struct list *list, struct map_item item) {
  if (list->count == list->capacity) {
    int saved_errno = errno;
    struct map_item *larger = realloc(list->items, (2 * list->count + 16) * sizeof item);
    errno = saved_errno;
    if (!larger) return;
    *list = (struct list){list->count, 2 * list->count + 16, larger};
  }
  list->items[list->count++] = item;
}

void note_construct(int count, void **bases, void **starts, const int64_t *sizes, const int64_t *types, char **names) {
  if (!own) {
    int saved_errno = errno;
    if ((own = calloc(1, sizeof *own)) && have_exit_key) pthread_setspecific(exit_key, own);
    errno = saved_errno;
    if (!own) return;
  }
  own->depth++;
  struct construct *c = current();
  c->clauses.count = c->components.count = 0;
  for (int i = 0; i < count; i++) {
    struct map_item item = {(uintptr_t)starts[i], (uintptr_t)sizes[i], (uint64_t)types[i], names ? names[i] : NULL};
    // A strided item has a shape in place of these. Of several, the nearest one below an address is then the smallest.
    if (item.type & MAP_STRIDED) item.size = -(item.start = (uintptr_t)bases[i]);
    // What a lambda has captured by pointer or by reference is a literal too. It says only where that points.
    bool captured = item.type & MAP_LITERAL && item.type & MAP_POINTEE;
    if (captured) item.size = 0;
    if (captured || !(item.type & (MAP_LITERAL | MAP_ATTACH))) append(&c->clauses, item);
  }
  if (__atomic_load_n(&pointers_taken, __ATOMIC_RELAXED)) append(&c->clauses, (struct map_item){.type = MAP_RETURN_PARAM});
}

void note_mapped_pointer(void) { __atomic_store_n(&pointers_taken, true, __ATOMIC_RELAXED); }

const struct map_item *omptel_items(size_t *count) {
  struct construct *c = current();
  *count = c ? c->clauses.count : 0;
  return c ? c->clauses.items : NULL;
}

const struct map_item *omptel_item_at(size_t index) {
  struct construct *c = current();
  if (!c || index >= c->clauses.count + c->components.count) return NULL;
  return index < c->clauses.count ? &c->clauses.items[index] : &c->components.items[index - c->clauses.count];
}

void note_component(struct map_item item) {
  struct construct *c = current();
  if (!c || item.type & MAP_ATTACH) return;
  append(&c->components, item);
  c->sorted = false;
}

void omptel_construct_ends(void) {
  if (own) own->depth--;
}

static bool holds(const struct map_item *item, uintptr_t address, size_t bytes) {
  uintptr_t offset = address - item->start;
  return offset < item->size && bytes <= item->size - offset;
}

// clang writes ;name;file;line;column;; and flang ;file;name;line;column;;. Both may have "unknown" as the name.
static const char unknown[] = ";unknown;";
static bool is_named(const struct map_item *item) { return item->name && !strstr(item->name, unknown); }

// flang names only the descriptor of an array. The items for its pointer and its data follow, from the same place in the source.
static bool is_part_of(const struct map_item *part, const struct map_item *descriptor) {
  const char *gap = part->name ? strstr(part->name, unknown) : NULL;
  if (!gap || !is_named(descriptor) || strncmp(part->name, descriptor->name, (size_t)(gap - part->name) + 1)) return false;
  const char *place = strchr(descriptor->name + (gap - part->name) + 1, ';');
  return place && !strcmp(place + 1, gap + strlen(unknown));
}

static const char *name_from_descriptor(const struct list *list, const struct map_item *part) {
  for (const struct map_item *before = part; before-- > list->items;)
    if (is_part_of(part, before)) return before->name;
  return NULL;
}

// Returns a lasting copy of a text, the same for equal texts. The tool knows a name by its address.
static const char *intern(const char *text) {
  static struct interned {
    struct interned *next;
    char text[];
  } *texts;
  // Pairs with the exchange below.
  struct interned *first = __atomic_load_n(&texts, __ATOMIC_ACQUIRE), *entry;
  for (entry = first; entry; entry = entry->next)
    if (!strcmp(entry->text, text)) return entry->text;
  if (!(entry = malloc(sizeof *entry + strlen(text) + 1))) return NULL;
  strcpy(entry->text, text);
  entry->next = first;
  while (!__atomic_compare_exchange_n(&texts, &entry->next, entry, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) continue;
  return entry->text;
}

// Several members of a structure are allocated as one item without a name. Descriptors do not name that.
static const char *name_from_members(const struct list *list, const struct map_item *whole) {
  char *text = NULL;
  size_t length = 0;
  for (const struct map_item *item = list->items, *end = item + list->count; item < end; item++) {
    if (!is_named(item) || !holds(whole, item->start, item->size) || (item + 1 < end && is_part_of(item + 1, item))) continue;
    char *longer = realloc(text, length + strlen(item->name) + 2);
    if (!longer) break;
    text = longer;
    length = (size_t)(stpcpy(stpcpy(text + length, length ? "\n" : ""), item->name) - text);
  }
  const char *name = text ? intern(text) : NULL;
  free(text);
  return name;
}

// Of the items that fit, the smallest with a name is the best.
static struct map_item *better(struct map_item *best, struct map_item *item, uintptr_t address, size_t bytes) {
  bool padded = address == item->start && item->size && bytes - item->size < MOST_PADDING;
  if (!padded && !holds(item, address, bytes)) return best;
  if (!best) return item;
  if (holds(item, address, bytes) != holds(best, address, bytes)) return holds(item, address, bytes) ? item : best;
  if (is_named(item) != is_named(best)) return is_named(item) ? item : best;
  return item->size < best->size ? item : best;
}

static int by_start(const void *a, const void *b) {
  uintptr_t x = ((const struct map_item *)a)->start, y = ((const struct map_item *)b)->start;
  return (x > y) - (x < y);
}

// The runtime allocates and copies a component whole, so only those that start at the address are tried.
static struct map_item *find_component(struct construct *c, uintptr_t address, size_t bytes) {
  struct map_item *first = c->components.items, *end = first + c->components.count, *best = NULL;
  if (first == end) return NULL;
  if (!c->sorted) qsort(first, c->components.count, sizeof *first, by_start);
  c->sorted = true;
  struct map_item *item = bsearch(&(struct map_item){.start = address}, first, c->components.count, sizeof *first, by_start);
  while (item && item > first && item[-1].start == address) item--;
  for (; item && item < end && item->start == address; item++) best = better(best, item, address, bytes);
  return best;
}

const struct map_item *omptel_item_of(const void *address, size_t bytes) {
  static __thread struct map_item result;
  struct construct *c = current();
  if (!c) return NULL;
  int saved_errno = errno;
  struct map_item *best = NULL;
  for (size_t i = 0; i < c->clauses.count; i++) best = better(best, &c->clauses.items[i], (uintptr_t)address, bytes);
  const char *name = !best || is_named(best) ? NULL : name_from_descriptor(&c->clauses, best) ?: name_from_members(&c->clauses, best);
  if (!best || best->type & MAP_STRIDED || (!name && !is_named(best)))
    best = find_component(c, (uintptr_t)address, bytes) ?: best;
  errno = saved_errno;
  if (!best) return NULL;
  result = *best;
  if (!is_named(best)) result.name = name;
  return &result;
}
