// The callbacks that the table in register.c lists.
#ifndef OMPTEL_CALLBACKS_H
#define OMPTEL_CALLBACKS_H

#include "recorder.h"

#pragma GCC visibility push(hidden)

// Stamped on whatever begins during a pause, so that its end is left out too.
#define SKIPPED UINT64_MAX
// In a task's data: its last child was the wait of a depend clause.
#define TASK_WAITED (UINT64_C(1) << 63)

extern bool paused, pause_seen, device_seen;

INLINE bool is_paused(void) { return __atomic_load_n(&paused, __ATOMIC_RELAXED); }
INLINE uint64_t value_of(const tool_data *data) { return data ? data->value : 0; }
INLINE uint64_t task_id(const tool_data *task) { return value_of(task) & ~TASK_WAITED; }
INLINE uint64_t number(int value) { return (uint64_t)(int64_t)value; }

// target.c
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
int on_control(uint64_t command, uint64_t modifier, void *argument, const void *code);

// device.c
void on_device_initialize(int device, const char *type, void *handle, lookup_fn lookup,
                          const char *documentation);
void on_device_finalize(int device);
void on_device_load(int device, const char *file, int64_t offset, void *vma, size_t bytes,
                    void *host_address, void *device_address, uint64_t module);

// host.c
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

#define UNUSED __attribute__((unused))

#endif
