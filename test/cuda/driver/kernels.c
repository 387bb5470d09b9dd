// Kernels, which take their time and run no code.
#include "mock.h"

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  LOG_CALL("%d", attribute);
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}

// LLVM 22 sizes the arguments by this. Each is one word.
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
  LOG_CALL("%zu", index);
  *bytes = sizeof(void *);
  *offset = index * sizeof(void *);
  return *offset < function->argument_bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static void touch(struct work *work) {
  for (int i = 0; i < MAX_TOUCHED && work->touched[i]; i++) ++*work->touched[i];
}

// The plugin's extra is {BUFFER_POINTER, the arguments, BUFFER_SIZE, &their size, END}.
// The first argument is the runtime's own.
static void find_touched(struct work *work, void **extra) {
  void **arguments = extra[1];
  size_t count = *(size_t *)extra[3] / sizeof *arguments;
  for (size_t i = 1, found = 0; i < count && found < MAX_TOUCHED; i++) {
    struct allocation allocation = allocation_at(arguments[i]);
    if (allocation.bytes >= sizeof(double)) work->touched[found++] = (double *)allocation.start;
  }
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, CUstream stream, void **parameters, void **extra) {
  LOG_CALL("stream=%d grid=%u block=%u %s", stream_id(stream), grid_x, block_x, function->name);
  struct call call = call_enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  struct work work = {
      .name = "kernel",
      .perform = touch,
      .correlation = call.correlation,
      .duration_ns = settings.kernel_us * 1000,
      .grid = grid_x,
      .block = block_x,
      .touched = {0},
  };
  if (settings.touch && extra) find_touched(&work, extra);
  struct mark done = stream_enqueue(stream, work);
  if (settings.blocking) mark_await(done);
  call_leave(call);
  return CUDA_SUCCESS;
}
