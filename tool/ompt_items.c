// Records what a construct maps, which only the preloaded libomptel-names.so can see.
#include "ompt_callbacks.h"

global_watcher *on_declaration;

static void on_global(const struct global *variable, enum global_event event) {
  struct thread *t = event == GLOBAL_LOADED ? thread_for(false) : NULL;
  if (t) record(t, INSTANT, DECLARED_RECORD(.host = variable->address, .bytes = variable->size));
  if (event == GLOBAL_SHARES_MEMORY) process_record(INSTANT, DECLARED_RECORD(.unified_memory = true));
  if (on_declaration) on_declaration(variable, event);
}

void items_init(void) {
  if (omptel_watch_globals) omptel_watch_globals(on_global, on_declaration != NULL);
}

void items_record(struct thread *t, const void *caller) {
  size_t count;
  const struct map_item *items;
  if (!omptel_items(caller, &items, &count)) return;
  if (!count) record_in(t, FOLLOWS, INSTANT, ITEM_RECORD());
  for (const struct map_item *item = items; item < items + count; item++) {
    uint64_t variable = item->name ? site_of(item->name, ROLE_NAME) : 0;
    record_in(t, FOLLOWS, INSTANT,
              ITEM_RECORD(.host = item->start, .bytes = item->size, .map_type = item_map_type(item),
                          .variable = variable));
  }
}

void items_record_mapper(struct thread *t, size_t parts) {
  record_in(t, FOLLOWS, INSTANT, ITEM_RECORD(.mapper_parts = parts));
}

// The runtime may put padding before the item.
const struct map_item *item_of_allocation(uintptr_t host, size_t bytes) {
  static THREAD_LOCAL struct map_item found;
  // A mapper may have millions of items, and this finds one of them without looking at all.
  const struct map_item *best = omptel_item_of((const void *)host, bytes), *item;
  bool is_exact = best && best->start == host && best->size == bytes;
  if (!is_exact) best = NULL;
  for (size_t i = 0; !is_exact && (item = omptel_item_at(i)); i++) {
    bool fits = item->start == host && item->size && bytes - item->size < MOST_PADDING;
    if (fits && (!best || item->size > best->size)) best = item;
  }
  if (!best || best->type & MAP_PRIVATE) return NULL;
  found = *best;
  return &found;
}

// Only the module's symbols say whether a section of a global goes past its end.
void items_record_if_global(struct thread *t, const struct map_item *item) {
  uint64_t piece = t ? piece_of((const void *)item->start) : 0;
  if (piece)
    record(t, INSTANT,
           CONTENT_RECORD(.check = CHECK_IN_MODULE, .host = item->start, .bytes = item->size, .variable = piece));
}

void items_record_declared(const struct global *variable) {
  struct thread *t = thread_for(false);
  if (!t) return;
  const void *address = (const void *)variable->address;
  uint64_t name = piece_of(address) ?: site_of(address, ROLE_GLOBAL); // a module has pieces once it has a site
  record(t, INSTANT,
         CONTENT_RECORD(.check = CHECK_DECLARED, .host = variable->address, .bytes = variable->size, .variable = name));
}
