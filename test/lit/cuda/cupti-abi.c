// omptel's own CUPTI declarations agree with NVIDIA's headers, for the oldest and the newest form of each record.
// REQUIRES: cuda
// RUN: clang-22 -Wall -Wextra -Werror -isystem %cuda_include -iquote %root/tool %s -o %t && %t
#include <assert.h>
#include <cupti.h>

#include "cupti_spec.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours);
#define SAME_FIELD(ours, field, theirs, other)           \
  SAME(offsetof(ours, field), offsetof(theirs, other)) \
  SAME(sizeof((ours *)0)->field, sizeof((theirs *)0)->other)

SAME(NV_SUCCESS, CUPTI_SUCCESS)
SAME(NV_MAX_LIMIT_REACHED, CUPTI_ERROR_MAX_LIMIT_REACHED)
SAME(NV_NOT_INITIALIZED, CUPTI_ERROR_NOT_INITIALIZED)
SAME(NV_MULTIPLE_SUBSCRIBERS, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
SAME(NV_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY)
SAME(NV_MEMSET, CUPTI_ACTIVITY_KIND_MEMSET)
SAME(NV_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
SAME(NV_PEER_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2)
SAME(NV_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
SAME(NV_DRIVER_DOMAIN, CUPTI_CB_DOMAIN_DRIVER_API)
SAME(NV_API_ENTER, CUPTI_API_ENTER)

#define SAME_CALL(name, id) SAME(id, CUPTI_DRIVER_TRACE_CBID_##name)
NV_KERNEL_CALLS(SAME_CALL)
NV_DATA_CALLS(SAME_CALL)

SAME_FIELD(nv_call, site, CUpti_CallbackData, callbackSite)
SAME_FIELD(nv_call, correlation, CUpti_CallbackData, correlationId)

#define RECORD(theirs, part)                                        \
  SAME_FIELD(nv_record, kind, theirs, kind)                         \
  SAME_FIELD(nv_record, start, theirs, start)                       \
  SAME_FIELD(nv_record, end, theirs, end)                           \
  SAME_FIELD(nv_record, part.stream, theirs, streamId)              \
  SAME_FIELD(nv_record, part.correlation, theirs, correlationId)

#define KERNEL(theirs)                                    \
  RECORD(theirs, kernel)                                  \
  SAME_FIELD(nv_record, kernel.grid[0], theirs, gridX)    \
  SAME_FIELD(nv_record, kernel.grid[2], theirs, gridZ)    \
  SAME_FIELD(nv_record, kernel.block[0], theirs, blockX)  \
  SAME_FIELD(nv_record, kernel.block[2], theirs, blockZ)

KERNEL(CUpti_ActivityKernel4)
KERNEL(CUpti_ActivityKernel9)
RECORD(CUpti_ActivityMemcpy, data)
RECORD(CUpti_ActivityMemcpy6, data)
RECORD(CUpti_ActivityMemset, data)
RECORD(CUpti_ActivityMemset4, data)
RECORD(CUpti_ActivityMemcpyPtoP, peer)
RECORD(CUpti_ActivityMemcpyPtoP4, peer)
SAME_FIELD(nv_record, data.stream, CUpti_ActivityMemcpyPtoP4, streamId)

int main(void) {
  assert(nv_cuda_release(CUPTI_API_VERSION) == CUDA_VERSION);
  assert(nv_cuda_release(18) == 11080 && nv_cuda_release(22) == 12040 && nv_cuda_release(26) == 12080);
  assert(nv_cuda_release(130001) == 13000 && nv_cuda_release(130201) == 13020 && nv_cuda_release(29) == 0);
}
