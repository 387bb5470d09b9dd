// What the preloaded libomptel-names.so exports for libomptel.so.
#ifndef OMPTEL_NAMES_SHIM_H
#define OMPTEL_NAMES_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One item that the compiler has told the runtime to map.
struct map_item {
  uintptr_t start, size;
  uint64_t type;    // libomptarget's OMP_TGT_MAPTYPE bits, such as 1 for to and 2 for from
  const char *name; // the compiler's string, or for a structure its members', one a line; NULL if there is none
  bool named;       // that string is more than "unknown"
};

// Bits of libomptarget's map types.
#define MAP_TO UINT64_C(0x1)
#define MAP_FROM UINT64_C(0x2)
#define MAP_PRIVATE UINT64_C(0x80)       // firstprivate
#define MAP_LITERAL UINT64_C(0x100)      // a scalar that is passed by value
#define MAP_IMPLICIT UINT64_C(0x200)     // no clause names it
#define MAP_POINTEE UINT64_C(0x10)       // it is reached through a pointer that is mapped too
#define MAP_RETURN_PARAM UINT64_C(0x40)  // the program gets the device's address
#define MAP_LOOP_BOUNDS UINT64_C(0x800)  // Intel's description of a kernel's loops, which is no data
#define MAP_ATTACH UINT64_C(0x4000)      // it only attaches a pointer
#define MAP_STRIDED (UINT64_C(1) << 44)
#define MAP_MEMBER_OF (UINT64_C(0xffff) << 48)

// libomptarget adds to an allocation what it needs to align the item.
enum { MOST_PADDING = 64 };

struct global {
  uintptr_t address, size;
  const char *symbol;
  bool computed; // a constructor may give it its first value, on each side
};

// A declare target variable has been loaded, or is about to go; or the program requires unified shared memory.
enum global_event { GLOBAL_LOADED, GLOBAL_UNLOADED, GLOBAL_SHARES_MEMORY };
typedef void global_watcher(const struct global *variable, enum global_event event);

#pragma GCC visibility push(default)
// Returns the item of the thread's current construct that holds these bytes, or NULL.
// The item lasts until the next call, and its name as long as the program's code.
const struct map_item *omptel_item_of(const void *address, size_t bytes) __attribute__((weak));
// Gives the items that the compiler listed for the construct that has just begun, without scalars and the parts
// of mappers. It returns false if the program did not call the runtime through the shim. caller is the return
// address of that call, or NULL if it is not known.
bool omptel_items(const void *caller, const struct map_item **items, size_t *count) __attribute__((weak));
// Returns one of those items, or after them one of the parts of mappers; NULL after the last.
const struct map_item *omptel_item_at(size_t index) __attribute__((weak));
// Finding out which variables are computed reads all images, so it is done only with find_computed.
void omptel_watch_globals(global_watcher *function, bool find_computed) __attribute__((weak));
// Returns where the program holds an image, of which the runtime may have loaded a copy; or NULL.
const void *omptel_image_origin(const void *image, size_t bytes) __attribute__((weak));
// Gives one of the declare target variables of the image there. It returns false after the last.
bool omptel_image_global(const void *origin, size_t index, struct global *variable) __attribute__((weak));
// Does not return, if the process can already tell that it is to start again under the observer.
void omptel_restart_before_start(void) __attribute__((weak));
// Says why the process does not run under the observer, as the journal's fact `accesses` does.
const char *omptel_why_unobserved(void) __attribute__((weak));
// Makes the construct around the current one current again. It returns how many parts that one's mappers had.
size_t omptel_construct_ends(void) __attribute__((weak));
#pragma GCC visibility pop

#endif
