// Host call stacks, from the unwind tables, so that no frame pointer is needed.
#include <errno.h>
#include <unwind.h>

#include "recorder.h"

enum { MAX_FRAMES = 96 };

struct walk {
  size_t count;
  uintptr_t code[MAX_FRAMES], stack[MAX_FRAMES];
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data) {
  struct walk *w = data;
  if (w->count == MAX_FRAMES || !_Unwind_GetIP(context)) return _URC_END_OF_STACK;
  w->code[w->count] = _Unwind_GetIP(context);
  w->stack[w->count++] = _Unwind_GetCFA(context); // in a backtrace, the frame's stack pointer
  return _URC_NO_REASON;
}

// How many inner frames belong to the runtime, by the task's enter frame. It
// is valid only if it lies in the stack just walked: LLVM leaves it NULL, or
// pointing into the stack of the thread that made the task.
static size_t frames_in_runtime(const struct walk *w) {
  enum { FRAME_OF_APPLICATION = 1 };
  task_frame *frame = NULL;
  if (!get_task_info || get_task_info(0, NULL, NULL, &frame, NULL, NULL) != 2 || !frame) return 0;
  uintptr_t entered = (uintptr_t)frame->enter_frame.ptr;
  if (!w->count || entered < w->stack[0] || entered >= w->stack[w->count - 1]) return 0;
  size_t cut = 0;
  while (w->stack[cut] <= entered) cut++;
  return frame->enter_frame_flags & FRAME_OF_APPLICATION ? cut - 1 : cut;
}

// The stack belongs to the next region or task that the thread records.
void stack_record(struct thread *t) {
  int saved_errno = errno;
  struct walk w;
  w.count = 0;
  _Unwind_Backtrace(visit, &w);
  uint32_t frames[MAX_FRAMES];
  size_t count = 0;
  for (size_t i = frames_in_runtime(&w); i < w.count; i++) {
    uint64_t site = site_of(t, (const void *)w.code[i], SITE_CALL);
    if (!site_in_runtime(site)) frames[count++] = (uint32_t)site;
  }
  record_text(t, RECORD_STACK, 0, NULL, 0, frames, count * sizeof *frames);
  errno = saved_errno;
}
