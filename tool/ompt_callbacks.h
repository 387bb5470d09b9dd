// The callbacks that the table in ompt_register.c lists, and what they share.
#ifndef OMPTEL_OMPT_CALLBACKS_H
#define OMPTEL_OMPT_CALLBACKS_H

#include "journal_writer.h"
#include "names_shim.h"
#include "ompt.h"
#include "ompt_quirks.h"
#include "range.h"

#pragma GCC visibility push(hidden)

INLINE uint64_t value_of(const tool_data *data) { return data ? data->value : 0; }
INLINE uint64_t task_id(const tool_data *task) {
  uint64_t value = value_of(task);
  return value & (value & TASK_INHERITS ? TASK_NOWAIT : ~TASK_WAITED);
}

// ompt_context.c
extern int target_task_flags; // a task that has one of them is taken for a target task
uint64_t current_task(void);
bool allocates_pinned_memory(const void *return_address);
bool allocates_shared_memory(const void *return_address);
const tool_data *parent_task(void);
bool in_deferred_task(void); // or in a task or a parallel region that such a one has made
bool is_own_code(uintptr_t address);
bool is_permanent_code(uintptr_t address); // of a module that is never unloaded
struct frame;
size_t frames_in_runtime(const struct frame *frames, size_t count, const void *code);

// ompt_stacks.c. code is the return address that the runtime gave.
uint64_t stack_number(struct thread *t, const void *code, int role);
const void *stack_caller(struct thread *t, const void *code, int role); // the program's innermost call, or else code
void stack_team_begins(const tool_data *task, const void *code);
void stack_team_ends(void);
void stack_worker_begins(void);

// ompt_mpi.c. A thread's polls end before it offloads, so that the journal has them in their gap.
COLD void mpi_end_polls(struct thread *t);
INLINE void note_polls(struct thread *t) {
  if (UNLIKELY(t->open_polls)) mpi_end_polls(t);
}

// ompt_hash.c, only with OMPTEL_HASH. hash_copy_begins returns whether a hash will be recorded.
bool hash_copy_begins(struct thread *t, uint64_t id, bool outbound, const void *host, size_t bytes,
                      bool synchronous, bool in_region);
void hash_copy_ended(struct thread *t);
void hash_region_begins(struct thread *t, bool waits);
void hash_region_ended(struct thread *t);

// ompt_accesses.c, only under the observer. Returns the callback that takes the place of the usual one, or NULL.
entry_point accesses_callback(int event);

// ompt_check.c, only with OMPTEL_CHECK. t is NULL for what a pause leaves out.
void check_region(struct thread *t, int endpoint, int kind, int device);
void check_data_op(struct thread *t, int endpoint, bool in_region, int optype, void *src, int src_device, void *dest,
                   int dest_device, size_t bytes);
void check_kernel(struct thread *t);
void check_task_ended(uint64_t task);

// ompt_items.c, only with libomptel-names.so.
extern global_watcher *on_declaration; // for --check or --accesses; set before items_init
void items_record(struct thread *t, const void *caller);
void items_record_mapper(struct thread *t, size_t parts);
const struct map_item *item_of_allocation(uintptr_t host, size_t bytes); // NULL unless it maps one
void items_record_if_global(struct thread *t, const struct map_item *item);
void items_record_declared(const struct global *variable);

// A map type as the journal has it: libomptarget's lowest 16 bits, and three of its own.
INLINE uint64_t item_map_type(const struct map_item *item) {
  enum { IS_ITEM = 1 << 16, IS_MEMBER = 1 << 17, IS_STRIDED = 1 << 18 };
  return (item->type & 0xffff) | IS_ITEM | (item->type & MAP_MEMBER_OF ? IS_MEMBER : 0) |
         (item->type & MAP_STRIDED ? IS_STRIDED : 0);
}

// ompt_latecomers.c
extern uint64_t latecomers_held_until;
void latecomer_wait(void);

INLINE bool is_exiting(void) { return UNLIKELY(__atomic_load_n(&latecomers_held_until, __ATOMIC_RELAXED)); }

// Call this before a thread begins a region, a target task or a memory routine, and around a launch.
INLINE void hold_if_exiting(void) {
  if (is_exiting()) latecomer_wait();
}

// ompt_target.c
extern bool plain_settings; // nothing hashes or checks data; written only while the tool starts
void on_target_emi(int kind, int endpoint, int device, tool_data *task, tool_data *target_task,
                   tool_data *target, const void *code);
void on_data_op_emi(int endpoint, tool_data *target_task, tool_data *target, uint64_t *id,
                    int optype, void *src, int src_device, void *dest, int dest_device,
                    size_t bytes, const void *code);
void on_submit_emi(int endpoint, tool_data *target, uint64_t *id, unsigned teams);
void on_target(int kind, int endpoint, int device, tool_data *task, uint64_t id, const void *code);
void on_data_op(uint64_t region, uint64_t id, int optype, void *src, int src_device, void *dest,
                int dest_device, size_t bytes, const void *code);
void on_submit(uint64_t region, uint64_t id, unsigned teams);

// ompt_control.c
int on_control(uint64_t command, uint64_t modifier, void *argument, const void *code);

// ompt_device.c
extern bool device_seen; // a flag that orders no other memory
// path is that of the host plugin's image, or else NULL. origin is where the program holds it.
extern void (*on_image_loaded)(int device, const char *path, const void *origin);
bool is_device(int number);
bool is_host_plugin(int number);
void on_device_initialize(int device, const char *type, void *handle, lookup_fn lookup,
                          const char *documentation);
void on_device_finalize(int device);
void on_device_load(int device, const char *file, int64_t offset, void *vma, size_t bytes,
                    void *host_address, void *device_address, uint64_t module);

// ompt_host.c
void on_task_create(tool_data *parent, const task_frame *frame, tool_data *task, int flags,
                    int has_dependences, const void *code);
void on_dependences(tool_data *task, const dependence *list, int count);
void on_implicit_task(int endpoint, tool_data *parallel, tool_data *task, unsigned threads,
                      unsigned index, int flags);
void on_sync_region(int kind, int endpoint, tool_data *parallel, tool_data *task, const void *code);
void on_task_schedule(tool_data *prior, int status, tool_data *next);
void on_parallel_begin(tool_data *task, const task_frame *frame, tool_data *parallel,
                       unsigned requested, int flags, const void *code);
void on_parallel_end(tool_data *parallel, tool_data *task, int flags, const void *code);
void on_sync_region_wait(int kind, int endpoint, tool_data *parallel, tool_data *task,
                         const void *code);

#pragma GCC visibility pop

#endif
