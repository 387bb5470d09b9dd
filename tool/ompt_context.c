// Where a callback was called from: the thread's current task, and whose code is on its stack.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <unwind.h>

#include "ompt_callbacks.h"
#include "ompt_unwind.h"

static get_task_info_fn get_task_info;

// The code of this library, and of the modules that are never unloaded.
static struct extent own_code, program_code, libc_code, libpthread_code;

static bool holds(struct extent e, uintptr_t address) { return address - e.start < e.size; }

bool is_own_code(uintptr_t address) { return holds(own_code, address); }

bool is_permanent_code(uintptr_t address) {
  return holds(program_code, address) || holds(libc_code, address) || holds(libpthread_code, address);
}

static int note_code(struct dl_phdr_info *module, size_t size UNUSED, void *data UNUSED) {
  for (const Elf64_Phdr *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
    if (p->p_type != PT_LOAD || !(p->p_flags & PF_X)) continue;
    struct extent code = {module->dlpi_addr + p->p_vaddr, p->p_memsz};
    if (!program_code.size) program_code = code; // the loader lists it first
    if (holds(code, (uintptr_t)note_code)) own_code = code;
    if (strstr(module->dlpi_name, "/libc.so")) libc_code = code;
    if (strstr(module->dlpi_name, "/libpthread.so")) libpthread_code = code;
  }
  return 0;
}

READ_MOSTLY int target_task_flags = OMPT_TASK_TARGET;

static bool hides_target_tasks(lookup_fn lookup) {
  Dl_info module;
  if (!dladdr((const void *)lookup, &module) || !may_hide_target_tasks(module.dli_fname)) return false;
  void *libomp = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!libomp) return false;
  bool is_old = !dlsym(libomp, FUNCTION_OF_LLVM_19);
  dlclose(libomp); // which also clears the error
  return is_old;
}

void context_init(lookup_fn lookup) {
  get_task_info = (get_task_info_fn)lookup("ompt_get_task_info");
  if (hides_target_tasks(lookup)) target_task_flags |= OMPT_TASK_UNTIED;
  dl_iterate_phdr(note_code, NULL);
}

uint64_t current_task(void) {
  tool_data *task = NULL;
  return get_task_info && get_task_info(0, NULL, &task, NULL, NULL, NULL) ? task_id(task) : 0;
}

const tool_data *parent_task(void) {
  tool_data *task = NULL;
  return get_task_info && get_task_info(1, NULL, &task, NULL, NULL, NULL) ? task : NULL;
}

bool in_deferred_task(void) {
  for (int level = 0; get_task_info; level++) {
    int flags = 0;
    if (get_task_info(level, &flags, NULL, NULL, NULL, NULL) != OMPT_TASK_INFO_AVAILABLE || !flags) break;
    if (flags & OMPT_TASK_EXPLICIT && !(flags & OMPT_TASK_UNDEFERRED)) return true;
  }
  return false;
}

// The runtime's return address tells, and otherwise the task's enter frame. LLVM's may be
// left over from an earlier construct, so this is only for runtimes that are not known by name.
size_t frames_in_runtime(const struct frame *frames, size_t count, const void *code) {
  for (size_t i = 0; i < count; i++)
    if (frames[i].code == ADDRESS(code)) return i;
  task_frame *task = NULL;
  if (!count || !get_task_info || get_task_info(0, NULL, NULL, &task, NULL, NULL) != OMPT_TASK_INFO_AVAILABLE || !task)
    return 0;
  uintptr_t entered = ADDRESS(task->enter_frame.ptr);
  if (!enter_frame_is_valid(entered, frames[0].sp, frames[count - 1].sp)) return 0;
  size_t inner = 0;
  while (frames[inner].sp <= entered) inner++;
  return task->enter_frame_flags & OMPT_FRAME_APPLICATION ? inner - 1 : inner;
}

enum { MOST_IN_RUNTIME = 32 }; // frames; the limit also ends a walk that an empty unwind table makes endless

struct caller_search {
  bool by_loader_or_libc;
  int frames;
};

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *context, void *data) {
  struct caller_search *s = data;
  Dl_info module;
  if (++s->frames > MOST_IN_RUNTIME || !dladdr((const void *)_Unwind_GetIP(context), &module)) return _URC_END_OF_STACK;
  if (is_runtime_library(module.dli_fname)) return _URC_NO_REASON;
  s->by_loader_or_libc = strstr(module.dli_fname, "/ld-") || strstr(module.dli_fname, "/libc.so");
  return _URC_END_OF_STACK;
}

bool called_by_loader_or_libc(void) {
  struct caller_search s = {0};
  _Unwind_Backtrace(find_caller, &s);
  return s.by_loader_or_libc;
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

static uintptr_t function_returning_to(const void *return_address) {
  struct callee_search s = {.return_address = (uintptr_t)return_address};
  _Unwind_Backtrace(find_callee, &s);
  return s.function;
}

// Goes by the runtime's function on the stack. The machine code of the call would not show which routine
// it is, where it calls through a pointer or a wrapper.
bool allocates_pinned_memory(const void *return_address) {
  static THREAD_LOCAL uintptr_t last_seen[2]; // a function that does not, and one that does: dladdr is slow
  int saved_errno = errno;
  uintptr_t function = function_returning_to(return_address);
  Dl_info symbol;
  if (function && function != last_seen[false] && function != last_seen[true])
    last_seen[dladdr((const void *)function, &symbol) && is_pinned_allocator(symbol.dli_sname)] = function;
  errno = saved_errno;
  return function && function == last_seen[true];
}

bool allocates_shared_memory(const void *return_address) {
  Dl_info symbol;
  return dladdr((const void *)function_returning_to(return_address), &symbol) && is_shared_allocator(symbol.dli_sname);
}
