// Walks a stack by the unwind tables, so that no frame pointer is needed. That
// takes microseconds, so it also finds the few words on which its result depends.
#include <unwind.h>

#include "ompt_unwind.h"

#if defined __x86_64__ || defined __aarch64__
enum { KNOWS_FRAMES = true };
#else
enum { KNOWS_FRAMES = false };
#endif

static struct frame frame_of(struct _Unwind_Context *context) {
  // In a backtrace, the CFA is the frame's stack pointer.
  struct frame frame = {.code = _Unwind_GetIP(context), .sp = _Unwind_GetCFA(context)};
  if (!frame.code) return frame;
#if defined __x86_64__
  enum { DWARF_RBX = 3, DWARF_RBP = 6 };
  frame.fp = _Unwind_GetGR(context, DWARF_RBP);
  frame.rbx = _Unwind_GetGR(context, DWARF_RBX);
#elif defined __aarch64__
  frame.fp = _Unwind_GetGR(context, 29);
#endif
  return frame;
}

// arm64 may sign a return address in its upper bits.
static uintptr_t without_signature(uintptr_t word) {
#ifdef __aarch64__
  register uintptr_t link __asm__("x30") = word;
  __asm__("hint 7" : "+r"(link)); // xpaclri, which does nothing on a processor that cannot sign
  return link;
#else
  return word;
#endif
}

// Whether a frame's fp points just below its return address, or on x86-64 below the copy of it
// that GCC makes when it aligns the stack. The frame's caller follows it, here and below.
static bool has_frame_pointer(const struct frame *f) {
  return f->fp % 8 == 0 && f->fp >= f->sp && f->fp <= f[1].sp - 16 &&
         without_signature(((const uintptr_t *)f->fp)[1]) == f[1].code;
}

// Where a frame keeps its return address, or NULL.
static const uintptr_t *return_slot(const struct frame *f) {
#ifdef __x86_64__
  const uintptr_t *top = (const uintptr_t *)f[1].sp - 1;
  return *top == f[1].code ? top : NULL; // a signal's frame has none
#else
  return has_frame_pointer(f) ? (const uintptr_t *)f->fp + 1 : NULL;
#endif
}

static bool check_word(struct walk *w, const uintptr_t *at, uintptr_t value) {
  if (!at || without_signature(*at) != value || w->check_count == MAX_CHECKS) return false;
  w->checks[w->check_count++] = (struct check){at, *at};
  return true;
}

#ifdef __x86_64__
// Adds a check of the first of a few words, from top downwards, that holds a value.
static bool check_below(struct walk *w, uintptr_t top, uintptr_t bottom, uintptr_t value) {
  enum { MOST_WORDS = 10 }; // the registers that a function saves
  const uintptr_t *at = (const uintptr_t *)top;
  for (int i = 0; i < MOST_WORDS && (uintptr_t)at >= bottom; i++, at--)
    if (check_word(w, at, value)) return true;
  return false;
}

// Adds a check of the place where a frame has saved a register.
static bool check_saved(struct walk *w, const struct frame *f, uintptr_t value) {
  return check_below(w, f[1].sp - 16, f->sp, value);
}

static bool check_return(struct walk *w, const struct frame *f) {
  uintptr_t top = f[1].sp;
  if (f->rbx == top - 16) return false; // a frame that Intel's compiler has aligned, and finds by rbx
  // GCC saves where an aligned frame ends.
  if (has_frame_pointer(f) && f->fp != top - 16 && !check_below(w, f->fp - 8, f->sp, top)) return false;
  return check_word(w, return_slot(f), f[1].code);
}
#else
// clang saves registers at a frame's top, and GCC at its bottom. An old copy of the value may lie near, so each
// word that has it is checked.
static bool check_saved(struct walk *w, const struct frame *f, uintptr_t value) {
  enum { NEAR = 64 }; // words from either end
  const uintptr_t *bottom = (const uintptr_t *)f->sp, *top = (const uintptr_t *)f[1].sp;
  bool found = false;
  for (const uintptr_t *at = bottom; at < top; at++) {
    if (at == bottom + NEAR && at < top - NEAR) at = top - NEAR;
    found |= check_word(w, at, value);
  }
  return found && w->check_count < MAX_CHECKS;
}

static bool check_return(struct walk *w, const struct frame *f) {
  return has_frame_pointer(f) ? check_word(w, return_slot(f), f[1].code) : check_saved(w, f, f[1].code);
}
#endif

// Checks a frame's fp where the nearest callee that changes fp has saved it.
static bool check_frame_pointer(struct walk *w, const struct frame *f, const uintptr_t *anchor) {
  const struct frame *saved = f;
  while (saved > w->frames && saved[-1].fp == f->fp) saved--;
  if (saved == w->frames) return check_word(w, anchor, f->fp);
  const struct frame *callee = saved - 1;
  if (has_frame_pointer(callee)) return check_word(w, (const uintptr_t *)callee->fp, f->fp);
  return check_saved(w, callee, f->fp);
}

// Most frames have one size at each call, so a return address says where the next one lies.
// One with a frame pointer may have used alloca, and old return addresses may lie
// in that memory. Its frame pointer says where it ends.
static bool find_checks(struct walk *w, const uintptr_t *anchor) {
  if (!w->count || !check_word(w, anchor + 1, w->frames->code)) return false;
  for (const struct frame *f = w->frames; f + 1 < w->frames + w->count; f++) {
    if (f[1].sp <= f->sp) return false; // another stack
    if (has_frame_pointer(f) && !check_frame_pointer(w, f, anchor)) return false;
    if (!check_return(w, f)) return false;
  }
  return true;
}

// On arm64, an empty unwind table says this, and the unwinder would go on for ever. libomp's assembly has one.
static bool is_own_caller(const struct frame *f, const struct frame *caller) {
  return caller->code == f->code && caller->sp == f->sp;
}

struct visit {
  struct walk *walk;
  uintptr_t anchor;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data) {
  struct visit *v = data;
  struct walk *w = v->walk;
  struct frame frame = frame_of(context);
  // A thread's first frame says that it has no caller. One without unwind tables just ends the walk.
  w->whole = !frame.code;
  if (w->whole || w->count == MAX_FRAMES || (w->count && is_own_caller(&w->frames[w->count - 1], &frame)))
    return _URC_END_OF_STACK;
  if (w->count || frame.sp > v->anchor) w->frames[w->count++] = frame;
  return _URC_NO_REASON;
}

void unwind(struct walk *w, const uintptr_t *anchor) {
  w->count = w->check_count = 0;
  w->whole = false;
  _Unwind_Backtrace(visit, &(struct visit){w, (uintptr_t)anchor});
  if (!KNOWS_FRAMES || !find_checks(w, anchor)) w->check_count = 0;
}

struct slot_search {
  uintptr_t address;
  struct frame frames[2]; // the last one, and its caller
  const uintptr_t *slot;
};

static _Unwind_Reason_Code find_slot(struct _Unwind_Context *context, void *data) {
  struct slot_search *s = data;
  s->frames[0] = s->frames[1];
  s->frames[1] = frame_of(context);
  if (is_own_caller(s->frames, s->frames + 1)) return _URC_END_OF_STACK;
  if (s->frames[1].sp <= s->address) return _URC_NO_REASON;
  s->slot = return_slot(s->frames);
  return _URC_END_OF_STACK;
}

const uintptr_t *return_slot_above(uintptr_t address) {
  struct slot_search search = {.address = address};
  if (address > ADDRESS(__builtin_frame_address(0))) _Unwind_Backtrace(find_slot, &search);
  return search.slot;
}
