// Where a callback was called from: the thread's current task, and its call
// stack. Stacks come from the unwind tables, so that no frame pointer is needed.
#include <dlfcn.h>
#include <errno.h>
#include <unwind.h>

#include "ompt_callbacks.h"

enum { MAX_FRAMES = 96 };

static get_task_info_fn get_task_info;

void context_init(lookup_fn lookup) { get_task_info = (get_task_info_fn)lookup("ompt_get_task_info"); }

uint64_t current_task(void) {
  tool_data *task = NULL;
  return get_task_info && get_task_info(0, NULL, &task, NULL, NULL, NULL) ? task_id(task) : 0;
}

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

// How many inner frames belong to the runtime, by the task's enter frame.
static size_t frames_in_runtime(const struct walk *w) {
  task_frame *frame = NULL;
  if (!get_task_info || get_task_info(0, NULL, NULL, &frame, NULL, NULL) != OMPT_TASK_INFO_AVAILABLE ||
      !frame)
    return 0;
  uintptr_t entered = (uintptr_t)frame->enter_frame.ptr;
  if (!w->count || !enter_frame_is_valid(entered, w->stack[0], w->stack[w->count - 1])) return 0;
  size_t cut = 0;
  while (w->stack[cut] <= entered) cut++;
  return frame->enter_frame_flags & OMPT_FRAME_APPLICATION ? cut - 1 : cut;
}

bool called_by_loader_or_libc(void) {
  struct walk w = {0};
  _Unwind_Backtrace(visit, &w);
  for (size_t i = 0; i < w.count; i++) {
    Dl_info module;
    if (!dladdr((const void *)w.code[i], &module)) return false;
    if (!is_runtime_library(module.dli_fname))
      return strstr(module.dli_fname, "/ld-") || strstr(module.dli_fname, "/libc.so");
  }
  return false;
}

// Looks for the function that will return to an address.
struct callee_search {
  uintptr_t return_address, function;
  int frames;
};

static _Unwind_Reason_Code find_callee(struct _Unwind_Context *context, void *data) {
  struct callee_search *s = data;
  if (_Unwind_GetIP(context) == s->return_address) return _URC_END_OF_STACK;
  s->function = ++s->frames < 16 ? _Unwind_GetRegionStart(context) : 0;
  return s->function ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The call site cannot tell, if it calls through a pointer or a wrapper, or is not x86-64's.
bool allocates_pinned_memory(const void *return_address) {
  static THREAD_LOCAL uintptr_t last_seen[2]; // a function that does not, and one that does: dladdr is slow
  int saved_errno = errno;
  struct callee_search s = {.return_address = (uintptr_t)return_address};
  _Unwind_Backtrace(find_callee, &s);
  Dl_info symbol;
  if (s.function && s.function != last_seen[false] && s.function != last_seen[true])
    last_seen[dladdr((const void *)s.function, &symbol) && is_pinned_allocator(symbol.dli_sname)] = s.function;
  errno = saved_errno;
  return s.function && s.function == last_seen[true];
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
    uint64_t site = site_of(t, (const void *)w.code[i], ROLE_CALL);
    if (!site_in_runtime(site)) frames[count++] = (uint32_t)site;
  }
  record_text(t, INSTANT, STACK_RECORD(), frames, count * sizeof *frames);
  errno = saved_errno;
}
