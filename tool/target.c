// The callbacks for target regions, data operations and kernel launches.
// They stamp ids and record what they were given; correlate/ interprets it.
#include "callbacks.h"

bool paused, pause_seen, offload_seen;

INLINE void note_offload(struct thread *t) {
  t->offloaded_in_phase = true;
  if (UNLIKELY(!__atomic_load_n(&offload_seen, __ATOMIC_RELAXED))) first_offload();
}

INLINE void begin_region(struct thread *t, int endpoint, uint64_t id, int kind, int device,
                         uint64_t task, uint64_t target_task, const void *code) {
  uint64_t site = site_of(t, code, SITE_PRAGMA);
  note_offload(t);
  bool deferred = (task | target_task) & TASK_NOWAIT;
  // The stack of a nowait region is that of its creation.
  if (UNLIKELY(settings.stacks) && !deferred) stack_record(t);
  if (UNLIKELY(settings.hash)) hash_region_begins(t, !deferred && kind < OMPT_TARGET_NOWAIT);
  record(t, RECORD_TARGET, endpoint,
         FIELDS(id, number(kind), site, number(device), task, target_task));
}

INLINE void end_region(struct thread *t, uint64_t id, int kind) {
  record(t, RECORD_TARGET, OMPT_END, FIELDS(id, number(kind)));
  if (UNLIKELY(settings.hash)) hash_region_ended(t);
}

#pragma GCC visibility push(default)
// The compiler's name for what is being mapped, if libomptel-names.so is preloaded.
extern const char *omptel_name_of(const void *address, size_t bytes) __attribute__((weak));
#pragma GCC visibility pop

INLINE uint64_t variable_of(struct thread *t, const void *host, size_t bytes, bool in_region) {
  const char *name = UNLIKELY(omptel_name_of) && in_region ? omptel_name_of(host, bytes) : NULL;
  if (name) return site_of(t, name, SITE_NAME);
  for (size_t i = __atomic_load_n(&extent_count, __ATOMIC_ACQUIRE); i--;)
    if (ADDRESS(host) - extents[i].start < extents[i].size) return site_of(t, host, SITE_GLOBAL);
  return 0;
}

// Outside a region only the current task leads to the caller of an asynchronous routine.
static uint64_t current_task(void) {
  tool_data *task = NULL;
  return get_task_info && get_task_info(0, NULL, &task, NULL, NULL, NULL) ? task_id(task) : 0;
}

INLINE void begin_data_op(struct thread *t, int endpoint, uint64_t id, uint64_t region, int optype,
                          void *src, int src_device, void *dest, int dest_device, size_t bytes,
                          const void *code) {
  uint64_t site = site_of(t, code, SITE_CALL), task = 0;
  if (UNLIKELY(!region)) {
    note_offload(t);
    task = current_task();
  }
  int plain = optype & ~OMPT_OP_ASYNC;
  bool inbound = plain == OMPT_OP_FROM_DEVICE || (plain == OMPT_OP_TRANSFER && is_device(src_device));
  const void *host = inbound ? dest : src;
  bool hashed = UNLIKELY(settings.hash) &&
                (inbound || plain == OMPT_OP_TO_DEVICE || plain == OMPT_OP_TRANSFER) &&
                !is_device(inbound ? dest_device : src_device) &&
                hash_copy_begins(t, id, !inbound, host, bytes,
                                 endpoint == OMPT_BEGIN && is_host_plugin(src_device), region);
  uint64_t variable = bytes ? variable_of(t, host, bytes, region) : 0;
  record(t, RECORD_DATA_OP + (optype & 3), endpoint,
         FIELDS(id, ADDRESS(dest), number(optype), region, ADDRESS(src), bytes, site,
                number(src_device), number(dest_device), task, variable, hashed));
  if (hashed && endpoint != OMPT_BEGIN) hash_copy_ended(t);
}

// An operation of a region shares its fate in a pause; one outside any decides for itself.
INLINE bool skip_operation(int endpoint, uint64_t region, uint64_t *id) {
  if (endpoint == OMPT_END) return region == SKIPPED || (id && *id == SKIPPED);
  if (!UNLIKELY(region == SKIPPED || (!region && is_paused()))) return false;
  if (id) *id = SKIPPED;
  return true;
}

// LLVM keeps one id slot a thread, which still holds an old value at begin.
INLINE uint64_t stamp(struct thread *t, uint64_t *slot) {
  uint64_t id = new_id(t);
  if (slot) *slot = id;
  return id;
}

void on_target_emi(int kind, int endpoint, int device, tool_data *task, tool_data *target_task,
                   tool_data *target, const void *code) {
  if (endpoint == OMPT_END ? value_of(target) == SKIPPED : is_paused()) {
    if (target) target->value = SKIPPED;
    return;
  }
  struct thread *t = thread_for(true);
  if (!t) return;
  if (endpoint == OMPT_END)
    end_region(t, value_of(target), kind);
  else
    begin_region(t, endpoint, stamp(t, target ? &target->value : NULL), kind, device, task_id(task),
                 task_id(target_task), code);
}

void on_data_op_emi(int endpoint, tool_data *target_task UNUSED, tool_data *target, uint64_t *id,
                    int optype, void *src, int src_device, void *dest, int dest_device,
                    size_t bytes, const void *code) {
  if (skip_operation(endpoint, value_of(target), id)) return;
  struct thread *t = thread_for(true);
  if (!t) return;
  if (endpoint == OMPT_END) {
    record(t, RECORD_DATA_OP + (optype & 3), OMPT_END,
           FIELDS(id ? *id : 0, ADDRESS(dest), number(optype)));
    if (UNLIKELY(settings.hash)) hash_copy_ended(t);
  } else {
    begin_data_op(t, endpoint, stamp(t, id), value_of(target), optype, src, src_device, dest,
                  dest_device, bytes, code);
  }
}

void on_submit_emi(int endpoint, tool_data *target, uint64_t *id, unsigned teams) {
  if (skip_operation(endpoint, value_of(target), id)) return;
  struct thread *t = thread_for(true);
  if (!t) return;
  if (endpoint == OMPT_END) {
    t->in_kernel -= t->in_kernel > 0;
    record(t, RECORD_SUBMIT, OMPT_END, FIELDS(id ? *id : 0));
  } else {
    t->in_kernel += endpoint == OMPT_BEGIN;
    record(t, RECORD_SUBMIT, endpoint, FIELDS(stamp(t, id), value_of(target), teams));
  }
}

// The non-EMI forms offer nothing to stamp, so the thread remembers a skipped
// region. Their operations come once, beforehand, and have no endpoint.

void on_target(int kind, int endpoint, int device, tool_data *task, uint64_t id, const void *code) {
  struct thread *t = thread_for(true);
  if (!t) return;
  if (endpoint == OMPT_END) {
    if (!t->skipping) end_region(t, id, kind);
    t->skipping = false;
  } else if (!(t->skipping = is_paused())) {
    begin_region(t, endpoint, id, kind, device, task_id(task), 0, code);
  }
}

void on_data_op(uint64_t region, uint64_t id, int optype, void *src, int src_device, void *dest,
                int dest_device, size_t bytes, const void *code) {
  struct thread *t = thread_for(true);
  if (t && !t->skipping && (region || !is_paused()))
    begin_data_op(t, 0, id, region, optype, src, src_device, dest, dest_device, bytes, code);
}

void on_submit(uint64_t region, uint64_t id, unsigned teams) {
  struct thread *t = thread_for(true);
  if (t && !t->skipping) record(t, RECORD_SUBMIT, 0, FIELDS(id, region, teams));
}

int on_control(uint64_t command, uint64_t modifier UNUSED, void *argument UNUSED,
               const void *code UNUSED) {
  enum { SUCCESS, IGNORED };
  static bool ended;
  if (command < OMPT_CONTROL_START || command > OMPT_CONTROL_END ||
      __atomic_load_n(&ended, __ATOMIC_RELAXED))
    return IGNORED;
  if (command == OMPT_CONTROL_END) __atomic_store_n(&ended, true, __ATOMIC_RELAXED);
  if (command == OMPT_CONTROL_PAUSE || command == OMPT_CONTROL_END) pause_seen = true;
  if (command != OMPT_CONTROL_FLUSH)
    __atomic_store_n(&paused, command != OMPT_CONTROL_START, __ATOMIC_RELAXED);
  process_record(RECORD_CONTROL, 0, FIELDS(command), NULL);
  if (command >= OMPT_CONTROL_FLUSH) recorder_flush();
  return SUCCESS;
}
