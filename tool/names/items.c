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
  const void *callers[2]; // the return addresses of its call and of the one before, which the runtime may pass on
  bool sorted;            // the components, by their starts
  bool is_new;            // the tool has yet to hear of its region
};

// A kernel on the host plugin can begin a construct inside another. They are kept
// in a ring, so that those whose end is never told do not add up.
enum { DEEPEST = 8, NAME_BITS = 8 };
static __thread __attribute__((tls_model("initial-exec"))) struct constructs {
  unsigned depth;
  struct construct ring[DEEPEST];
  struct map_item found;              // what omptel_item_of last made up
  const char *names[1 << NAME_BITS];  // strings that are known to hold a name, by a hash of their address
} *own;

// Once the program has called omp_get_mapped_ptr, each construct has an item at address 0 that says so.
// The flag orders no other memory.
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

__attribute__((constructor)) static void make_exit_key(void) {
  have_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
}

static struct construct *current(void) { return own ? &own->ring[own->depth % DEEPEST] : NULL; }

// clang writes ;name;file;line;column;; and flang ;file;name;line;column;;. Both may have "unknown" as the name.
static const char unknown[] = ";unknown;";

static inline bool holds_a_name(const char *text) {
  if (!text) return false;
  const char **known = &own->names[(uintptr_t)text * UINT64_C(0x9e3779b97f4a7c15) >> (64 - NAME_BITS)];
  if (*known != text && !strstr(text, unknown)) *known = text;
  return *known == text;
}

__attribute__((cold)) static bool grow(struct list *list) {
  int saved_errno = errno;
  struct map_item *larger = realloc(list->items, (2 * list->count + 16) * sizeof *larger);
  errno = saved_errno;
  if (larger) *list = (struct list){list->count, 2 * list->count + 16, larger};
  return larger;
}

// Without memory, the item stays unknown.
static inline void append(struct list *list, struct map_item item) {
  item.named = holds_a_name(item.name);
  if (list->count < list->capacity || grow(list)) list->items[list->count++] = item;
}

// flang's has_device_addr passes an array as a literal, after the mapped ones. Go names those that are implicit by
// matching them with the kernel's parameters, and would take that array for one of them if it were left out.
static inline bool is_flangs_device_address(const struct list *before, const struct map_item *item) {
  if (item->type & (MAP_IMPLICIT | MAP_ATTACH) || !item->name) return false;
  for (size_t i = 0; i < before->count; i++)
    if (before->items[i].type & MAP_IMPLICIT && !before->items[i].named) return true;
  return false;
}

void note_construct(const void *caller, int count, void **bases, void **starts, const int64_t *sizes,
                    const int64_t *types, char **names) {
  if (!own) {
    int saved_errno = errno;
    own = calloc(1, sizeof *own);
    if (own && have_exit_key) pthread_setspecific(exit_key, own);
    errno = saved_errno;
    if (!own) return;
  }
  // The one before has had no region, as on the host or in a pause, or the runtime passes it on to another wrapper.
  if (!current()->is_new) own->depth++;
  struct construct *c = current();
  c->clauses.count = c->components.count = 0;
  c->is_new = true;
  c->callers[1] = c->callers[0];
  c->callers[0] = caller;
  for (int i = 0; i < count; i++) {
    const char *name = names ? names[i] : NULL;
    struct map_item item = {(uintptr_t)starts[i], (uintptr_t)sizes[i], (uint64_t)types[i], name, false};
    if (item.type & MAP_LOOP_BOUNDS) continue;
    // A strided item has a shape in place of its start and size, so it is taken to reach from its base to the end of
    // memory. Of several, the nearest one below an address is then the smallest.
    if (item.type & MAP_STRIDED) {
      item.start = (uintptr_t)bases[i];
      item.size = -item.start;
    }
    // What a lambda has captured by pointer or by reference is a literal too. It says only where that points.
    bool captured = item.type & MAP_LITERAL && item.type & MAP_POINTEE;
    if (captured) item.size = 0;
    if (captured || !(item.type & (MAP_LITERAL | MAP_ATTACH))) append(&c->clauses, item);
    else if (is_flangs_device_address(&c->clauses, &item))
      append(&c->clauses, (struct map_item){.type = item.type, .name = name});
  }
  if (__atomic_load_n(&pointers_taken, __ATOMIC_RELAXED))
    append(&c->clauses, (struct map_item){.type = MAP_RETURN_PARAM});
}

void note_mapped_pointer(void) { __atomic_store_n(&pointers_taken, true, __ATOMIC_RELAXED); }

bool omptel_items(const void *caller, const struct map_item **items, size_t *count) {
  struct construct *c = current();
  if (!c) return false;
  bool is_anothers = caller && caller != c->callers[0] && caller != c->callers[1];
  if (!c->is_new || is_anothers) { // it gets an empty construct, and not another's items
    note_construct(NULL, 0, NULL, NULL, NULL, NULL, NULL);
    current()->is_new = false;
    return false;
  }
  c->is_new = false;
  *items = c->clauses.items;
  *count = c->clauses.count;
  return true;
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

size_t omptel_construct_ends(void) {
  struct construct *c = current();
  if (!c) return 0;
  own->depth--;
  return c->components.count;
}

static bool holds(const struct map_item *item, uintptr_t address, size_t bytes) {
  uintptr_t offset = address - item->start;
  return offset < item->size && bytes <= item->size - offset;
}

// flang names only the descriptor of an array. The items for its pointer and its data follow, from the same place
// in the source.
static bool is_part_of(const struct map_item *part, const struct map_item *descriptor) {
  const char *gap = part->name ? strstr(part->name, unknown) : NULL;
  if (!gap || !descriptor->named || strncmp(part->name, descriptor->name, (size_t)(gap - part->name) + 1)) return false;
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
  entry = malloc(sizeof *entry + strlen(text) + 1);
  if (!entry) return NULL;
  strcpy(entry->text, text);
  entry->next = first;
  while (!__atomic_compare_exchange_n(&texts, &entry->next, entry, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
    continue;
  return entry->text;
}

// Several members of a structure are allocated as one item without a name. Descriptors do not name that.
static const char *name_from_members(const struct list *list, const struct map_item *whole) {
  char *text = NULL;
  size_t length = 0;
  for (const struct map_item *item = list->items, *end = item + list->count; item < end; item++) {
    if (!item->named || !holds(whole, item->start, item->size)) continue;
    if (item + 1 < end && is_part_of(item + 1, item)) continue; // it is a descriptor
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
static inline struct map_item *better(struct map_item *best, struct map_item *item, uintptr_t address, size_t bytes) {
  bool padded = address == item->start && item->size && bytes - item->size < MOST_PADDING;
  if (!padded && !holds(item, address, bytes)) return best;
  if (!best) return item;
  if (holds(item, address, bytes) != holds(best, address, bytes)) return holds(item, address, bytes) ? item : best;
  if (item->named != best->named) return item->named ? item : best;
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
  struct map_item wanted = {.start = address};
  struct map_item *item = bsearch(&wanted, first, c->components.count, sizeof *first, by_start);
  while (item && item > first && item[-1].start == address) item--;
  for (; item && item < end && item->start == address; item++) best = better(best, item, address, bytes);
  return best;
}

// For an item without a name of its own, and for the parts of mappers.
__attribute__((noinline)) static const struct map_item *look_further(struct construct *c, const struct map_item *best,
                                                                     uintptr_t address, size_t bytes) {
  int saved_errno = errno;
  const char *name = NULL;
  if (best && !best->named) name = name_from_descriptor(&c->clauses, best) ?: name_from_members(&c->clauses, best);
  if (!best || best->type & MAP_STRIDED || (!name && !best->named)) best = find_component(c, address, bytes) ?: best;
  errno = saved_errno;
  if (!best) return NULL;
  own->found = *best;
  if (!best->named) own->found.name = name;
  return &own->found;
}

const struct map_item *omptel_item_of(const void *address, size_t bytes) {
  struct construct *c = current();
  if (!c) return NULL;
  struct map_item *best = NULL;
  for (size_t i = 0; i < c->clauses.count; i++) best = better(best, &c->clauses.items[i], (uintptr_t)address, bytes);
  return best && best->named && !(best->type & MAP_STRIDED) ? best : look_further(c, best, (uintptr_t)address, bytes);
}
