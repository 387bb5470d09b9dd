// The callbacks for the host's constructs. Without OMPTEL_HOST they record only
// what explains an offload: target tasks with their ends, dependences, and waits that follow one.
#include "ompt_callbacks.h"
#include "settings.h"

INLINE bool recording_host(void) { return settings.host && !is_paused(); }

// The id takes the place of the range that the task inherited, so that is recorded.
static void give_id(struct thread *t, tool_data *task) {
  uint64_t inherited = task->value;
  task->value = new_id(t);
  if (inherited) record(t, INSTANT, RANGE_RECORD(.step = STEP_INHERIT, .within = inherited, .task = task->value));
}

__attribute__((noinline)) static void record_task(tool_data *parent, tool_data *task, int flags,
                                                  int has_dependences, const void *code) {
  bool follows_wait = take_depend_wait(parent);
  bool target = flags & target_task_flags;
  if (target) hold_if_exiting();
  if (has_ranges() && task) range_hand_down(parent, task);
  if (!target && !recording_host() &&
      !((has_dependences || follows_wait) && __atomic_load_n(&device_seen, __ATOMIC_RELAXED)))
    return;
  if (!task) return;
  if (target) task->value = (has_ranges() ? task->value : 0) | TASK_NOWAIT; // the region may begin after the pause
  struct thread *t = is_paused() ? NULL : thread_for(target);
  if (!t) return;

  if (target) note_polls(t);
  note_range(t, parent);
  if (parent && !task_id(parent)) give_id(t, parent);
  mark_depend_wait(parent, flags);
  task->value = new_id(t) | (target ? TASK_NOWAIT : 0);
  uint64_t site = site_of(code, ROLE_PRAGMA), stack = 0;
  if (target) {
    t->offloaded_in_phase = t->deferred_in_phase = true;
    // The task of an asynchronous memory routine is made inside the runtime.
    if (settings.stacks || site_in_runtime(site)) stack = stack_number(t, code, ROLE_PRAGMA);
  }
  record(t, INSTANT,
         TASK_RECORD(.id = task->value, .parent = task_id(parent), .flags = (unsigned)flags, .site = site,
                     .stack = stack));
}

// A plain task of the host leaves at once, without saving registers for the rest.
void on_task_create(tool_data *parent, const task_frame *frame UNUSED, tool_data *task, int flags,
                    int has_dependences, const void *code) {
  if (UNLIKELY((flags & target_task_flags) | has_dependences | settings.host | (value_of(parent) & TASK_WAITED)))
    record_task(parent, task, flags, has_dependences, code);
  else if (has_ranges() && task)
    range_hand_down(parent, task);
}

void on_dependences(tool_data *task, const dependence *list, int count) {
  uint64_t id = task_id(task);
  if (!(id & ~TASK_NOWAIT) || count < 1) return;
  // These order the iterations of a doacross loop, and not tasks.
  if (list[0].type == OMPT_DEPEND_SOURCE || list[0].type == OMPT_DEPEND_SINK) return;
  struct thread *t;
  for (int i = 0; i < count && (t = thread_for(false)); i++)
    record(t, INSTANT, DEPEND_RECORD(.task = id, .address = list[i].variable.value, .type = list[i].type));
}

void on_implicit_task(int endpoint, tool_data *parallel, tool_data *task, unsigned threads,
                      unsigned index, int flags) {
  static bool initial_seen; // a flag that orders no other memory
  if (settings.stacks && endpoint != OMPT_END && index && threads > 1) stack_worker_begins();
  if (!task) return;
  if (endpoint != OMPT_END && flags & OMPT_TASK_INITIAL && threads == 1 && index == 1) // and not a team's
    initial_task = task;
  else if (endpoint != OMPT_END && has_ranges())
    range_implicit_task_begins(parallel, task);
  else if (has_ranges())
    range_implicit_task_ends();
  // The program's first task is marked: no other thread can overlap the regions that it runs itself.
  if (flags & OMPT_TASK_INITIAL && !__atomic_load_n(&initial_seen, __ATOMIC_RELAXED) &&
      !__atomic_exchange_n(&initial_seen, true, __ATOMIC_RELAXED))
    task->value = TASK_INITIAL;
  if (!settings.host || (endpoint == OMPT_END ? !task_id(task) : is_paused())) return;
  struct thread *t = thread_for(false);
  if (!t) return;
  if (endpoint != OMPT_END && task->value != TASK_INITIAL) task->value = new_id(t);
  record(t, endpoint,
         IMPLICIT_RECORD(.task = task_id(task), .parallel = value_of(parallel),
                         .flags = (unsigned)flags, .threads = threads));
}

// Marks where regions that might have overlapped are known to have ended.
void on_sync_region(int kind, int endpoint, tool_data *parallel UNUSED, tool_data *task UNUSED,
                    const void *code UNUSED) {
  struct thread *t = this_thread;
  if (endpoint != OMPT_END || !t || t->in_kernel || kind == OMPT_SYNC_REDUCTION) return;
  bool barrier = kind != OMPT_SYNC_TASKWAIT && kind != OMPT_SYNC_TASKGROUP;
  if (!(barrier ? t->offloaded_in_phase : t->deferred_in_phase)) return;
  t->deferred_in_phase = false;
  if (barrier) t->offloaded_in_phase = false;
  if (__atomic_load_n(&recorder_state, __ATOMIC_RELAXED) == RECORDER_ON)
    record(t, INSTANT, JOIN_RECORD(.barrier = barrier));
}

// A target task polls its device, and is entered and left each time. Only its end says something.
__attribute__((noinline)) static void record_switch(uint64_t prior, int status, uint64_t next) {
  bool ends = status != OMPT_TASK_SWITCH && status != OMPT_TASK_YIELD;
  bool in_kernel = this_thread && this_thread->in_kernel; // on the host plugin, a kernel can yield
  if (!ends && (!settings.host || next & TASK_NOWAIT || (prior & TASK_NOWAIT && !in_kernel))) return;
  struct thread *t = (prior | next) & ~TASK_NOWAIT ? thread_for(false) : NULL;
  if (t) record(t, INSTANT, SWITCH_RECORD(.prior = prior, .status = status, .next = next));
}

// This runs twice for each task of the host.
void on_task_schedule(tool_data *prior, int status, tool_data *next) {
  if (!UNLIKELY(value_of(prior) & TASK_NOWAIT || settings.host)) return;
  if (settings.check && status == OMPT_TASK_COMPLETE && task_id(prior) > TASK_NOWAIT) check_task_ended(task_id(prior));
  record_switch(task_id(prior), status, task_id(next));
}

void on_parallel_begin(tool_data *task, const task_frame *frame UNUSED, tool_data *parallel,
                       unsigned requested UNUSED, int flags, const void *code) {
  if (settings.stacks) stack_team_begins(task, code);
  if (has_ranges() && parallel) range_hand_down(task, parallel);
  struct thread *t = parallel && recording_host() ? thread_for(false) : NULL;
  if (!t) return;
  note_range(t, task);
  uint64_t id = new_id(t);
  if (has_ranges()) range_team_has_id(id, parallel->value);
  parallel->value = id;
  uint64_t site = site_of(code, ROLE_PRAGMA);
  record(t, OMPT_BEGIN,
         PARALLEL_RECORD(.id = parallel->value, .task = task_id(task), .flags = (unsigned)flags,
                         .site = site));
}

void on_parallel_end(tool_data *parallel, tool_data *task UNUSED, int flags UNUSED,
                     const void *code UNUSED) {
  if (settings.stacks) stack_team_ends();
  struct thread *t = task_id(parallel) ? thread_for(false) : NULL;
  if (t) record(t, OMPT_END, PARALLEL_END_RECORD(.id = parallel->value));
}

void on_sync_region_wait(int kind, int endpoint, tool_data *parallel UNUSED, tool_data *task,
                         const void *code) {
  if (!task_id(task) || (endpoint != OMPT_END && is_paused())) return;
  struct thread *t = thread_for(false);
  if (!t) return;
  if (endpoint != OMPT_END) note_range(t, task);
  uint64_t site = site_of(code, ROLE_PRAGMA);
  record(t, endpoint, WAIT_RECORD(.task = task_id(task), .kind = kind, .site = site));
}
