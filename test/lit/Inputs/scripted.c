#include "scripted.h"

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

bool refuse_emi;
const char *device_type = "generic-64bit";
ompt_frame_t task_frame;
static ompt_callback_t callbacks[64];
static ompt_start_tool_result_t *tool;

static ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t callback) {
  if (refuse_emi && event >= ompt_callback_target_emi) return ompt_set_never;
  callbacks[event] = callback;
  return ompt_set_always;
}

static int get_task_info(int level, int *flags, ompt_data_t **task, ompt_frame_t **frame,
                         ompt_data_t **parallel, int *thread) {
  (void)level, (void)flags, (void)task, (void)parallel, (void)thread;
  if (frame) *frame = &task_frame;
  return 2;
}

static ompt_interface_fn_t lookup(const char *name) {
  if (!strcmp(name, "ompt_set_callback")) return (ompt_interface_fn_t)set_callback;
  if (!strcmp(name, "ompt_get_task_info")) return (ompt_interface_fn_t)get_task_info;
  return NULL;
}

void start_tool(const char *runtime) {
  void *library = dlopen(getenv("OMP_TOOL_LIBRARIES"), RTLD_NOW);
  assert(library);
  ompt_start_tool_result_t *(*start)(unsigned, const char *) = dlsym(library, "ompt_start_tool");
  tool = start(202011, runtime);
  assert(tool && tool->initialize(lookup, 0, &tool->tool_data));
}

void finalize_tool(void) {
  if (tool) tool->finalize(&tool->tool_data);
  tool = NULL;
}

bool registered(ompt_callbacks_t event) { return callbacks[event]; }

ompt_callback_t callback_for(ompt_callbacks_t event) {
  assert(callbacks[event]);
  return callbacks[event];
}

void init_device(int device, ompt_function_lookup_t entry_points) {
  CALL(device_initialize, device, device_type, (ompt_device_t *)(intptr_t)(device + 1), entry_points, NULL);
}

void region(struct ids *ids, int endpoint, int kind, int device) {
  CALL(target_emi, kind, endpoint, device, ids->task, ids->target_task, &ids->target, ids->code);
  if (endpoint != BEGIN) ids->target.value = 0;
}

void data_op(struct ids *ids, int optype, void *src, int src_device, void *dest, int dest_device, size_t bytes) {
  bool allocates = optype % 16 == ompt_target_data_alloc;
  for (int endpoint = BEGIN; endpoint <= END; endpoint++)
    CALL(target_data_op_emi, endpoint, ids->target_task, &ids->target, &ids->operation, optype, src,
         src_device, allocates && endpoint == BEGIN ? NULL : dest, dest_device, bytes, ids->code);
}

void kernel(struct ids *ids) {
  CALL(target_submit_emi, BEGIN, &ids->target, &ids->operation, 1);
  CALL(target_submit_emi, END, &ids->target, &ids->operation, 1);
}

void usual_operations(struct ids *ids, int device, int host) {
  data_op(ids, ompt_target_data_alloc, HOST_ADDRESS, host, DEVICE_ADDRESS, device, 64);
  data_op(ids, ompt_target_data_transfer_to_device, HOST_ADDRESS, host, DEVICE_ADDRESS, device, 64);
  kernel(ids);
  data_op(ids, ompt_target_data_transfer_from_device, DEVICE_ADDRESS, device, HOST_ADDRESS, host, 64);
  data_op(ids, ompt_target_data_delete, DEVICE_ADDRESS, device, NULL, -1, 0);
}

struct call {
  void (*function)(struct ids *);
  struct ids *ids;
};

static void *run_call(void *data) {
  struct call *call = data;
  call->function(call->ids);
  return NULL;
}

void on_new_thread(void (*function)(struct ids *), struct ids *ids) {
  pthread_t thread;
  struct call call = {function, ids};
  pthread_create(&thread, NULL, run_call, &call);
  pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
  for (const struct scenario *s = scenarios; argc > 1 && s->name; s++) {
    if (strcmp(s->name, argv[1])) continue;
    s->play();
    finalize_tool();
    return 0;
  }
  return 2;
}
