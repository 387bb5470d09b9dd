// The callbacks for target regions, data operations and kernel launches.
// They stamp ids and record what they were given; correlate/ interprets it.
//
// Most events are plain: no pause leaves them out, and nothing hashes or checks their data.
// The EMI callbacks find that out first, and then run the same inline functions as for any other
// event, with a constant for plain. The compiler leaves out of that copy what cannot happen.
// test/lit/findings/names.c holds the two equal.
#include <errno.h>

#include "names_shim.h"
#include "ompt_callbacks.h"
#include "settings.h"

READ_MOSTLY bool offload_seen, plain_settings;
void (*on_first_offload)(void);

COLD static void first_offload(void) {
  int saved_errno = errno;
  if (!__atomic_exchange_n(&offload_seen, true, __ATOMIC_RELAXED)) on_first_offload();
  errno = saved_errno;
}

INLINE void note_offload(struct thread *t) {
  t->offloaded_in_phase = true;
  thread_set_offloading(t, true);
  if (UNLIKELY(!__atomic_load_n(&offload_seen, __ATOMIC_RELAXED))) first_offload();
}

// Tells a driver's source whose work the thread's next calls of the driver are. A
// non-EMI callback comes just before the call, and takes only that one.
INLINE void begin_launch(struct thread *t, int endpoint, uint64_t id, int optype) {
  if (endpoint == OMPT_BEGINEND || (t->launch.id && !t->launch.has_no_end && may_hold_a_copy(t->launch.optype))) return;
  t->launch = (struct launch){id, optype, endpoint == INSTANT};
}

INLINE void end_launch(struct thread *t) { t->launch.id = 0; }

INLINE void begin_region(struct thread *t, bool plain, int endpoint, uint64_t id, int kind, int device,
                         uint64_t task, uint64_t target_task, const void *code) {
  uint64_t site = site_of(code, ROLE_PRAGMA);
  // LLVM 17 and 18 give data constructs and memory routines an address of their own.
  const void *caller = UNLIKELY(site_in_runtime(site)) ? stack_caller(t, code, ROLE_PRAGMA) : code;
  if (UNLIKELY(caller != code)) site = site_of(caller, ROLE_PRAGMA);
  note_offload(t);
  note_polls(t);
  note_range(t, NULL);
  bool deferred = (task | target_task) & TASK_NOWAIT;
  // A nowait region's stack was recorded when its task was created.
  uint64_t stack = settings.stacks && !deferred ? stack_number(t, code, ROLE_PRAGMA) : 0;
  if (!plain && settings.hash) hash_region_begins(t, !deferred && kind < OMPT_TARGET_NOWAIT);
  record_in(t, stack << 32 | site, endpoint,
            TARGET_RECORD(.id = id, .kind = kind, .site = site, .device = device, .task = task,
                          .target_task = target_task, .stack = stack));
  // LLVM gives a region inside a kernel the outer one's return address.
  if (omptel_items) items_record(t, site_in_runtime(site) || t->in_kernel ? NULL : caller);
}

INLINE void end_region(struct thread *t, bool plain, uint64_t id, int kind) {
  end_launch(t);
  size_t mapper_parts = omptel_construct_ends ? omptel_construct_ends() : 0;
  if (UNLIKELY(mapper_parts)) items_record_mapper(t, mapper_parts);
  record_in(t, FOLLOWS, OMPT_END, TARGET_END_RECORD(.id = id, .kind = kind));
  if (!plain && settings.hash) hash_region_ended(t);
  t->in_outer_region = t->in_kernel > 0; // LLVM has then lost that one's id
  thread_set_offloading(t, t->in_outer_region);
}

// Data operations have four record types, so that a new pattern starts from one of its own kind.
INLINE void record_data_op(struct thread *t, uint64_t context, int endpoint, int optype, struct record r) {
  r.variant = optype & 3;
  record_in(t, context, endpoint, r);
}

INLINE void begin_data_op(struct thread *t, bool plain, int endpoint, uint64_t id, uint64_t region, int optype,
                          void *src, int src_device, void *dest, int dest_device, size_t bytes,
                          const void *code) {
  uint64_t site = site_of(code, ROLE_CALL), task = 0, stack = 0;
  bool pinned = false;
  if (UNLIKELY(!region)) {
    pinned = optype == OMPT_OP_ALLOC && !src && allocates_pinned_memory(code);
    note_offload(t);
    note_polls(t);
    note_range(t, NULL);
    task = current_task(); // the only link from an asynchronous memory routine to its caller
    bool lacks_caller = site_in_runtime(site) || (!code && optype == OMPT_OP_ALLOC); // the latter by Intel's allocators
    if (lacks_caller && !(task & TASK_NOWAIT)) site = site_of(stack_caller(t, code, ROLE_CALL), ROLE_CALL);
    if (settings.stacks && !(task & TASK_NOWAIT)) stack = stack_number(t, code, ROLE_CALL);
  }
  bool inbound = is_copy_from_device(optype, src_device, is_device);
  const void *host = inbound ? dest : src;
  bool hashed = !plain && settings.hash && is_copy(optype) &&
                !is_device(inbound ? dest_device : src_device) &&
                hash_copy_begins(t, id, !inbound, host, bytes,
                                 endpoint == OMPT_BEGIN && is_host_plugin(src_device), region);
  bool may_have_item = omptel_item_of && bytes && (region || t->in_outer_region);
  const struct map_item *item = may_have_item ? omptel_item_of(host, bytes) : NULL;
  uint64_t variable = item && item->name ? site_of(item->name, ROLE_NAME) : bytes ? piece_of(host) : 0;
  record_data_op(t, region ? FOLLOWS : stack << 32 | site, endpoint, optype,
                 DATA_OP_RECORD(.id = id, .dest = ADDRESS(dest), .optype = optype, .region = region,
                                .src = ADDRESS(src), .bytes = bytes, .site = site,
                                .src_device = src_device, .dest_device = dest_device, .task = task,
                                .variable = variable, .hashed = hashed, .pinned = pinned, .stack = stack,
                                .map_type = item ? item_map_type(item) : 0));
  begin_launch(t, endpoint, bytes && moves_data(optype) ? id : 0, optype);
  if (hashed && endpoint != OMPT_BEGIN) hash_copy_ended(t);
}

INLINE void end_data_op(struct thread *t, uint64_t id, int optype, void *dest) {
  end_launch(t);
  record_data_op(t, FOLLOWS, OMPT_END, optype, DATA_OP_END_RECORD(.id = id, .dest = ADDRESS(dest), .optype = optype));
}

INLINE void begin_submit(struct thread *t, int endpoint, uint64_t id, uint64_t region, unsigned teams) {
  t->in_kernel += endpoint == OMPT_BEGIN;
  record_in(t, FOLLOWS, endpoint, SUBMIT_RECORD(.id = id, .region = region, .teams = teams));
  begin_launch(t, endpoint, id, 0);
}

INLINE void end_submit(struct thread *t, uint64_t id) {
  t->in_kernel -= t->in_kernel > 0;
  end_launch(t);
  record_in(t, FOLLOWS, OMPT_END, SUBMIT_END_RECORD(.id = id));
}

// Whether a pause leaves an operation out. One inside a region is left out if its
// region was. One outside any region is left out if it begins during the pause.
INLINE bool skip_operation(int endpoint, uint64_t region, uint64_t *id) {
  if (endpoint == OMPT_END) return region == SKIPPED || (id && *id == SKIPPED);
  if (!UNLIKELY(region == SKIPPED || (!region && is_paused()))) return false;
  if (id) *id = SKIPPED;
  return true;
}

// A nowait region frees its memory when its work is done, which may be in a pause that it began before.
static bool is_late_free(int optype) {
  return optype == OMPT_OP_DELETE && is_paused() && current_task() > TASK_NOWAIT;
}

// Makes an id, and stores it where the runtime keeps it until the end callback.
// What that place held is ignored: it may be the id of an earlier operation.
INLINE uint64_t stamp(struct thread *t, uint64_t *slot) {
  uint64_t id = new_id(t);
  if (slot) *slot = id;
  return id;
}

NOINLINE static void any_target(int kind, int endpoint, int device, tool_data *task, tool_data *target_task,
                                tool_data *target, const void *code) {
  if (endpoint != OMPT_END) hold_if_exiting();
  if (endpoint == OMPT_END ? value_of(target) == SKIPPED : is_paused()) {
    if (target) target->value = SKIPPED;
    if (settings.check) check_region(NULL, endpoint, kind, device);
    return;
  }
  struct thread *t = thread_for(true);
  if (!t) return;
  if (UNLIKELY(settings.check)) check_region(t, endpoint, kind, device);
  if (endpoint == OMPT_END)
    end_region(t, false, value_of(target), kind);
  else
    begin_region(t, false, endpoint, stamp(t, target ? &target->value : NULL), kind, device, task_id(task),
                 task_id(target_task), code);
}

NOINLINE static void any_data_op(int endpoint, tool_data *target, uint64_t *id, int optype, void *src, int src_device,
                                 void *dest, int dest_device, size_t bytes, const void *code) {
  bool begins_alone = !value_of(target) && endpoint != OMPT_END;
  if (begins_alone) hold_if_exiting();
  bool late = begins_alone && is_late_free(optype);
  struct thread *t = late || !skip_operation(endpoint, value_of(target), id) ? thread_for(true) : NULL;
  // Comparing is kept out of the operation's time, unless only its record names the site.
  bool check_first = UNLIKELY(settings.check) && endpoint != OMPT_END && value_of(target);
  if (check_first) check_data_op(t, endpoint, true, optype, src, src_device, dest, dest_device, bytes);
  if (t && endpoint == OMPT_END) {
    end_data_op(t, id ? *id : 0, optype, dest);
    if (UNLIKELY(settings.hash)) hash_copy_ended(t);
    if (!value_of(target)) thread_set_offloading(t, t->in_kernel > 0);
  } else if (t) {
    begin_data_op(t, false, endpoint, stamp(t, id), value_of(target), optype, src, src_device, dest,
                  dest_device, bytes, code);
  }
  if (UNLIKELY(settings.check) && !check_first)
    check_data_op(t, endpoint, value_of(target), optype, src, src_device, dest, dest_device, bytes);
}

// The calling thread, if it records and the settings allow plain events; or NULL.
INLINE struct thread *plain_thread(void) {
  if (UNLIKELY(!plain_settings || __atomic_load_n(&recorder_state, __ATOMIC_RELAXED) != RECORDER_ON)) return NULL;
  return this_thread;
}

INLINE bool is_recorded(uint64_t region) { return region && region != SKIPPED; }

void on_target_emi(int kind, int endpoint, int device, tool_data *task, tool_data *target_task,
                   tool_data *target, const void *code) {
  struct thread *t = target ? plain_thread() : NULL;
  if (t && endpoint == OMPT_END && is_recorded(target->value)) {
    end_region(t, true, target->value, kind);
  } else if (t && endpoint == OMPT_BEGIN && !is_paused() && !is_exiting()) {
    begin_region(t, true, OMPT_BEGIN, stamp(t, &target->value), kind, device, task_id(task), task_id(target_task),
                 code);
  } else {
    any_target(kind, endpoint, device, task, target_task, target, code);
  }
}

void on_data_op_emi(int endpoint, tool_data *target_task UNUSED, tool_data *target, uint64_t *id,
                    int optype, void *src, int src_device, void *dest, int dest_device,
                    size_t bytes, const void *code) {
  uint64_t region = value_of(target);
  struct thread *t = is_recorded(region) && id ? plain_thread() : NULL;
  if (t && endpoint == OMPT_END && *id != SKIPPED)
    end_data_op(t, *id, optype, dest);
  else if (t && endpoint == OMPT_BEGIN)
    begin_data_op(t, true, OMPT_BEGIN, stamp(t, id), region, optype, src, src_device, dest, dest_device, bytes, code);
  else
    any_data_op(endpoint, target, id, optype, src, src_device, dest, dest_device, bytes, code);
}

void on_submit_emi(int endpoint, tool_data *target, uint64_t *id, unsigned teams) {
  hold_if_exiting();
  struct thread *t = skip_operation(endpoint, value_of(target), id) ? NULL : thread_for(true);
  if (UNLIKELY(settings.check) && endpoint != OMPT_END && value_of(target)) check_kernel(t);
  if (t && endpoint == OMPT_END)
    end_submit(t, id ? *id : 0);
  else if (t)
    begin_submit(t, endpoint, stamp(t, id), value_of(target), teams);
}

// The non-EMI forms have no place to store SKIPPED, so the thread remembers a
// skipped region. They report an operation once, before it happens.

void on_target(int kind, int endpoint, int device, tool_data *task, uint64_t id, const void *code) {
  if (endpoint != OMPT_END) hold_if_exiting();
  struct thread *t = thread_for(true);
  if (!t) return;
  if (endpoint == OMPT_END) {
    if (!t->skipping) end_region(t, false, id, kind);
    t->skipping = false;
  } else {
    t->skipping = is_paused();
    if (!t->skipping) begin_region(t, false, endpoint, id, kind, device, task_id(task), 0, code);
  }
}

void on_data_op(uint64_t region, uint64_t id, int optype, void *src, int src_device, void *dest,
                int dest_device, size_t bytes, const void *code) {
  struct thread *t = thread_for(true);
  if (t && !t->skipping && (region || !is_paused() || is_late_free(optype)))
    begin_data_op(t, false, INSTANT, id, region, optype, src, src_device, dest, dest_device, bytes, code);
  if (t && !region) thread_set_offloading(t, false); // no end will come
}

void on_submit(uint64_t region, uint64_t id, unsigned teams) {
  hold_if_exiting();
  struct thread *t = thread_for(true);
  if (t && !t->skipping) begin_submit(t, INSTANT, id, region, teams);
}
