// A walk over the calling thread's stack, for ompt_stacks.c.
#ifndef OMPTEL_OMPT_UNWIND_H
#define OMPTEL_OMPT_UNWIND_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { MAX_FRAMES = 512, MAX_CHECKS = 4 * MAX_FRAMES };

// A word of the stack, and what it held during a walk.
struct check {
  const uintptr_t *at;
  uintptr_t value;
};

struct walk {
  size_t count;
  bool whole; // it reached the thread's first frame
  struct frame {
    uintptr_t code;         // the return address into this frame
    uintptr_t sp, fp, rbx;  // its registers at that call: fp is rbp or x29, and rbx is only x86-64's
  } frames[MAX_FRAMES];     // innermost first

  // A later walk from the same anchor finds the same frames if these words are unchanged.
  // They must be compared in order: each lies in a live frame only if those before it agree.
  // There are none where that cannot be promised.
  size_t check_count;
  struct check checks[MAX_CHECKS];
};

// Walks the callers of the function whose __builtin_frame_address(0) is the anchor.
void unwind(struct walk *w, const uintptr_t *anchor);

// Finds the return address of the function whose frame holds an address. It is NULL if that is not on this
// thread's stack, or the function keeps it in no usual place.
const uintptr_t *return_slot_above(uintptr_t address);

#pragma GCC visibility pop

#endif
