// Device memory and pinned host memory, which both come from the heap.
#include "mock.h"

static CUresult allocate(void **memory, size_t bytes, bool pinned) {
  *memory = allocation_make(bytes, pinned ? PINNED : current_device());
  return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

// As the real driver may, this first waits for all work on the device.
static CUresult release(void *memory) {
  await_device(current_device());
  return allocation_free(memory) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate((void **)memory, bytes, false);
}

CUresult cuMemAllocHost(void **memory, size_t bytes) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate(memory, bytes, true);
}

CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned flags) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate((void **)memory, bytes, true);
}

CUresult cuMemFree(CUdeviceptr memory) {
  LOG_CALL();
  return release((void *)memory);
}

CUresult cuMemFreeHost(void *memory) {
  LOG_CALL();
  return release(memory);
}
