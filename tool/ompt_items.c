// Records what a construct maps, which only the preloaded libomptel-names.so can see.
#include "ompt_callbacks.h"

void items_record(struct thread *t) {
  size_t count;
  const struct map_item *items;
  if (!omptel_items(&items, &count)) return;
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
