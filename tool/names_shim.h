// What the preloaded libomptel-names.so exports for libomptel.so.
#ifndef OMPTEL_NAMES_SHIM_H
#define OMPTEL_NAMES_SHIM_H

#include <stddef.h>
#include <stdint.h>

// One item that the compiler has told the runtime to map.
struct map_item {
  uintptr_t start, size;
  uint64_t type;    // libomptarget's OMP_TGT_MAPTYPE bits, such as 1 for to and 2 for from
  const char *name; // the compiler's string, or for a structure its members', one a line; NULL if there is none
};

// Bits of libomptarget's map types.
#define MAP_LITERAL UINT64_C(0x100)      // a scalar that is passed by value
#define MAP_POINTEE UINT64_C(0x10)       // it is reached through a pointer that is mapped too
#define MAP_RETURN_PARAM UINT64_C(0x40)  // the program gets the device's address
#define MAP_ATTACH UINT64_C(0x4000)      // it only attaches a pointer
#define MAP_STRIDED (UINT64_C(1) << 44)
#define MAP_MEMBER_OF (UINT64_C(0xffff) << 48)

#pragma GCC visibility push(default)
// Returns the item of the thread's current construct that holds these bytes, or NULL.
// The item lasts until the next call, and its name as long as the program's code.
const struct map_item *omptel_item_of(const void *address, size_t bytes) __attribute__((weak));
// Returns the items that the compiler listed for the current construct, without scalars and the parts of mappers.
const struct map_item *omptel_items(size_t *count) __attribute__((weak));
// Makes the construct around the current one current again.
void omptel_construct_ends(void) __attribute__((weak));
#pragma GCC visibility pop

#endif
