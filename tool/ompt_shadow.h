// With OMPTEL_CHECK, each mapping has a shadow: the host's bytes as they were at the last copy.
// The callers hold one lock around all of these, and every range lies inside its shadow.
#ifndef OMPTEL_OMPT_SHADOW_H
#define OMPTEL_OMPT_SHADOW_H

#include "base.h"

#pragma GCC visibility push(hidden)

typedef struct {
  uintptr_t start, size;
} memory;

// What is known of each byte.
enum {
  BYTE_COPIED = 1,   // it has been copied; otherwise the shadow has it as it was when mapped
  BYTE_RUNTIMES = 2, // an attached pointer or a Fortran descriptor, which the runtime keeps different
  BYTE_ARRIVING = 4, // a copy from the device may write it at any moment
  BYTE_WRITTEN = 8,  // and the host had changed it before that copy
  BYTE_FOREIGN = 16, // a copy from another device has written it
};

enum { INITIAL_VALUES = -1 }; // the device of the shadow from which each device's shadow of a global starts

struct shadow {
  int device;
  memory host;
  uintptr_t on_device; // the address there; 0 for a global that has not been copied
  uintptr_t padding;   // what its allocation has before that address
  bool readable;       // the device's memory is this process's
  bool scratch;        // it was mapped with alloc, and no kernel has been given it yet
  bool too_large;      // it only stands for a global that got no shadow, so that a use of that is told
  unsigned users;      // the table, and each copy that is arriving
  uint8_t *bytes, *states;
};

// ompt_shadow.c: the table.
// Replaces any shadow that it overlaps. Returns NULL without memory.
struct shadow *shadow_add(int device, memory host);
void shadow_place(struct shadow *s, uintptr_t on_device);
void shadow_remove(struct shadow *s);
void shadow_release(struct shadow *s); // for a user other than the table
// These return any shadow that overlaps the range, or NULL.
struct shadow *shadow_by_host(int device, memory host);
struct shadow *shadow_by_device(int device, memory on_device);
extern int shadow_devices; // no shadow has this device, or a higher one
void shadows_forget(void); // without looking at the table

// ompt_shadow_bytes.c: reading and comparing. Memory is read by a system call, since it may be gone.
struct difference {
  uint64_t count;
  uintptr_t first, last; // the host's addresses
  int error;             // the errno of a read that failed
};
// Takes the host's bytes, and returns an errno. The bytes keep the states in `kept`, and get those in `added`.
int shadow_take(struct shadow *s, memory part, int kept, int added);
void shadow_mark(struct shadow *s, memory part, int state);
uint64_t shadow_count(const struct shadow *s, memory part, int without_states);
// The bytes that the host has changed, of those that have all the states `with` and none of `without`.
// They get the state `added`.
struct difference shadow_host_changes(struct shadow *s, memory part, int with, int without, int added);
// The copied bytes that a readable device has changed.
struct difference shadow_device_changes(struct shadow *s, memory part);

#pragma GCC visibility pop

#endif
