// How the wrappers in names.c tell items.c what a construct maps.
#ifndef OMPTEL_NAMES_ITEMS_H
#define OMPTEL_NAMES_ITEMS_H

#include "../names_shim.h"

#pragma GCC visibility push(hidden)
// caller is the return address of the call. The rest are the compiler's arrays; names is NULL without -g.
void note_construct(const void *caller, int count, void **bases, void **starts, const int64_t *sizes,
                    const int64_t *types, char **names);
// Adds what a mapper maps to the current construct.
void note_component(struct map_item item);
void note_mapped_pointer(void);
#pragma GCC visibility pop

#endif
