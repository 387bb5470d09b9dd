// Walks a stack by the unwind tables, so that no frame pointer is needed. That
// takes microseconds, so it also finds the few words on which its result depends.
#include <unwind.h>

#include "ompt_unwind.h"

struct visit {
  struct walk *walk;
  uintptr_t anchor;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data) {
  struct visit *v = data;
  struct walk *w = v->walk;
  // In a backtrace, the CFA is the frame's stack pointer.
  struct frame frame = {.code = _Unwind_GetIP(context), .sp = _Unwind_GetCFA(context)};
  // A thread's first frame says that it has no caller. One without unwind tables just ends the walk.
  w->whole = !frame.code;
  if (w->whole || w->count == MAX_FRAMES) return _URC_END_OF_STACK;
  if (!w->count && frame.sp <= v->anchor) return _URC_NO_REASON;
#ifdef __x86_64__
  enum { DWARF_RBX = 3, DWARF_RBP = 6 };
  frame.rbp = _Unwind_GetGR(context, DWARF_RBP);
  frame.rbx = _Unwind_GetGR(context, DWARF_RBX);
#endif
  w->frames[w->count++] = frame;
  return _URC_NO_REASON;
}

#ifdef __x86_64__
// Adds a check of the first of a few words, from top downwards, that holds a value.
static bool check(struct walk *w, uintptr_t top, uintptr_t bottom, uintptr_t value) {
  enum { MOST_WORDS = 10 }; // the registers that a function saves
  const uintptr_t *at = (const uintptr_t *)top;
  for (int i = 0; i < MOST_WORDS && (uintptr_t)at >= bottom; i++, at--) {
    if (*at != value) continue;
    w->checks[w->check_count++] = (struct check){at, value};
    return true;
  }
  return false;
}

static bool check_word(struct walk *w, uintptr_t at, uintptr_t value) { return check(w, at, at, value); }

// Whether a frame's rbp points just below its return address, or below the copy of it
// that GCC makes when it aligns the stack.
static bool has_frame_pointer(const struct frame *f) {
  const struct frame *caller = f + 1;
  return f->rbp % 8 == 0 && f->rbp >= f->sp && f->rbp <= caller->sp - 16 &&
         ((const uintptr_t *)f->rbp)[1] == caller->code;
}

// Checks a frame's rbp where the nearest callee that changes rbp has saved it.
static bool check_frame_pointer(struct walk *w, const struct frame *f, const uintptr_t *anchor) {
  const struct frame *saved = f;
  while (saved > w->frames && saved[-1].rbp == f->rbp) saved--;
  if (saved == w->frames) return check_word(w, (uintptr_t)anchor, f->rbp);
  const struct frame *callee = saved - 1;
  if (has_frame_pointer(callee)) return check_word(w, callee->rbp, f->rbp);
  return check(w, saved->sp - 16, callee->sp, f->rbp);
}

// Most frames have one size at each call, so a return address says where the next one lies.
// One with a frame pointer may have used alloca, and old return addresses may lie
// in that memory. Its frame pointer says where it ends.
static bool find_checks(struct walk *w, const uintptr_t *anchor) {
  for (const struct frame *f = w->frames, *end = f + w->count; f < end; f++) {
    if (!check_word(w, f->sp - 8, f->code)) return false; // a signal's frame
    if (f + 1 == end) break;
    uintptr_t top = f[1].sp;
    // Another stack, or a frame that Intel's compiler has aligned and finds by rbx.
    if (top <= f->sp || f->rbx == top - 16 || f[1].code != ((const uintptr_t *)top)[-1]) return false;
    if (!has_frame_pointer(f)) continue;
    if (!check_frame_pointer(w, f, anchor)) return false;
    if (f->rbp != top - 16 && !check(w, f->rbp - 8, f->sp, top)) return false; // GCC saves where an aligned frame ends
  }
  return true;
}
#else
static bool find_checks(struct walk *w UNUSED, const uintptr_t *anchor UNUSED) { return false; }
#endif

void unwind(struct walk *w, const uintptr_t *anchor) {
  w->count = w->check_count = 0;
  w->whole = false;
  _Unwind_Backtrace(visit, &(struct visit){w, (uintptr_t)anchor});
  if (!find_checks(w, anchor)) w->check_count = 0;
}
