// Sets of ranges, as search trees in which ranges that overlap are equal.
#include "observer.h"

static Word compare(UWord x, UWord y) {
  const struct range *a = (const struct range *)x, *b = (const struct range *)y;
  return end_of(*a) <= b->start ? -1 : end_of(*b) <= a->start;
}

void ranges_add(range_set *set, const struct range *range, void *value) {
  if (!set->tree) set->tree = VG_(newFM)(VG_(malloc), "omptel", VG_(free), compare);
  VG_(addToFM)(set->tree, (UWord)range, (UWord)value);
}

void ranges_remove(range_set *set, const struct range *range) { VG_(delFromFM)(set->tree, NULL, NULL, (UWord)range); }

void *ranges_find(const range_set *set, Addr start, SizeT size) {
  UWord value = 0;
  if (set->tree && size) VG_(lookupFM)(set->tree, NULL, &value, (UWord)&(struct range){start, size});
  return (void *)value;
}
