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

static void run_kernel(struct work *work) { touch(&work->touched); }

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, CUstream stream, void **parameters, void **extra) {
  LOG_CALL("stream=%d grid=%u block=%u %s", stream_id(stream), grid_x, block_x, function->name);
  struct call call = call_enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  struct work work = {
      .name = "kernel",
      .perform = run_kernel,
      .correlation = call.correlation,
      .duration_ns = settings.kernel_us * 1000,
      .grid = grid_x,
      .block = block_x,
      .touched = {{0}},
  };
  // The plugin's extra is {BUFFER_POINTER, the arguments, BUFFER_SIZE, &their size, END}.
  if (extra) work.touched = touched_by(extra[1], *(size_t *)extra[3]);
  struct mark done = stream_enqueue(stream, work);
  if (cuda_settings.blocking) mark_await(done);
  call_leave(call);
  return CUDA_SUCCESS;
}
