// Records what a construct maps, which only the preloaded libomptel-names.so can see.
#include "names_shim.h"
#include "ompt_callbacks.h"

// The journal's own bits of a map type, above libomptarget's lowest 16.
enum { IS_ITEM = 1 << 16, IS_MEMBER = 1 << 17, IS_STRIDED = 1 << 18 };

uint64_t item_map_type(const struct map_item *item) {
  return (item->type & 0xffff) | IS_ITEM | (item->type & MAP_MEMBER_OF ? IS_MEMBER : 0) |
         (item->type & MAP_STRIDED ? IS_STRIDED : 0);
}

void items_record(struct thread *t) {
  size_t count;
  const struct map_item *items = omptel_items(&count);
  if (!count) record_in(t, FOLLOWS, INSTANT, ITEM_RECORD());
  for (const struct map_item *item = items; item < items + count; item++) {
    uint64_t variable = item->name ? site_of(item->name, ROLE_NAME) : 0;
    record_in(t, FOLLOWS, INSTANT, ITEM_RECORD(.host = item->start, .bytes = item->size, .map_type = item_map_type(item), .variable = variable));
  }
}
