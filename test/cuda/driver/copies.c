// Copies and memset. As NVIDIA documents, they are asynchronous only with pinned host memory:
// a copy from pageable memory is staged at once, and a copy to it returns when it is done.
#include "mock.h"

#include <stdlib.h>
#include <string.h>

static bool is_pageable(const void *host) { return !cuda_settings.all_pinned && allocation_at(host).device != PINNED; }

static void copy(struct work *work) { memcpy(work->copy.to, work->copy.from, work->bytes); }

static void copy_staged(struct work *work) {
  copy(work);
  free((void *)work->copy.from);
}

static void fill(struct work *work) { memset(work->fill.to, work->fill.value, work->bytes); }

static CUresult transfer(CUpti_driver_api_trace_cbid id, CUstream stream, bool blocks, struct work work) {
  struct call call = call_enter(id);
  work.correlation = call.correlation;
  work.duration_ns = copy_duration_ns(work.bytes);
  struct mark done = stream_enqueue(stream, work);
  if (blocks) mark_await(done);
  call_leave(call);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  LOG_CALL("stream=%d bytes=%zu", stream_id(stream), bytes);
  struct work work = {.name = "h2d", .perform = copy, .bytes = bytes, .copy = {(void *)to, from}};
  if (is_pageable(from)) {
    work.copy.from = memcpy(malloc(bytes), from, bytes);
    work.perform = copy_staged;
  }
  return transfer(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, stream, false, work);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  LOG_CALL("stream=%d bytes=%zu", stream_id(stream), bytes);
  struct work work = {.name = "d2h", .perform = copy, .bytes = bytes, .copy = {to, (void *)from}};
  return transfer(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2, stream, is_pageable(to), work);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  LOG_CALL("stream=%d bytes=%zu", stream_id(stream), bytes);
  struct work work = {.name = "d2d", .perform = copy, .bytes = bytes, .copy = {(void *)to, (void *)from}};
  return transfer(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoDAsync_v2, stream, false, work);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                           CUstream stream) {
  LOG_CALL("stream=%d bytes=%zu", stream_id(stream), bytes);
  struct work work = {.name = "peer", .perform = copy, .bytes = bytes, .copy = {(void *)to, (void *)from}};
  return transfer(CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeerAsync, stream, false, work);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  LOG_CALL("stream=%d bytes=%zu", stream_id(stream), bytes);
  struct work work = {.name = "memset", .perform = fill, .bytes = bytes, .fill = {(void *)to, value}};
  return transfer(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, stream, false, work);
}
