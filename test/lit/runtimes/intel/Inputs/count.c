// An OMPT tool that shares no code with omptel. At the exit it prints what the runtime has reported, as omptel's
// totals name it. It leaves out what comes outside any region before the first allocation, which sets up the image.
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_long regions, kernels, allocs, frees, alloc_bytes, copies[3], bytes[3];

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t at, int device, ompt_data_t *task,
                      ompt_data_t *target_task, ompt_data_t *target, const void *code) {
  regions += at == ompt_scope_begin;
}

static void on_submit(ompt_scope_endpoint_t at, ompt_data_t *target, ompt_id_t *id, unsigned teams) {
  kernels += at == ompt_scope_begin && regions;
}

static void on_data(ompt_scope_endpoint_t at, ompt_data_t *target_task, ompt_data_t *target, ompt_id_t *id,
                    ompt_target_data_op_t type, void *from, int from_device, void *to, int to_device, size_t size,
                    const void *code) {
  if (at != ompt_scope_begin) return;
  if (type == ompt_target_data_alloc) {
    allocs++;
    alloc_bytes += size;
  } else if (type == ompt_target_data_delete) {
    frees++;
  } else if ((type == ompt_target_data_transfer_to_device || type == ompt_target_data_transfer_from_device) &&
             regions + allocs) {
    int way = from_device == to_device ? 2 : from_device == 0; // the only device is 0
    copies[way]++;
    bytes[way] += size;
  }
}

// Intel's 2025 reports nothing to a tool that lacks this callback.
static void on_device(int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,
                      const char *documentation) {}

static int initialize(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_device_initialize, (ompt_callback_t)on_device);
  set(ompt_callback_target_emi, (ompt_callback_t)on_target);
  set(ompt_callback_target_submit_emi, (ompt_callback_t)on_submit);
  set(ompt_callback_target_data_op_emi, (ompt_callback_t)on_data);
  return 1;
}

static void finalize(ompt_data_t *data) {
  printf("regions=%ld kernels=%ld h2d=%ld/%ld d2h=%ld/%ld d2d=%ld/%ld allocs=%ld/%ld frees=%ld\n", regions, kernels,
         copies[0], bytes[0], copies[1], bytes[1], copies[2], bytes[2], allocs, alloc_bytes, frees);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize};
  return &result;
}
