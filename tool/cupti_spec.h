// The part of NVIDIA's CUPTI that omptel uses, declared here so that building needs
// no CUDA toolkit. test/lit/cuda/cupti-abi.c holds it against NVIDIA's headers.
// The records grow from version to version, but these fields have kept their places.
#ifndef OMPTEL_CUPTI_SPEC_H
#define OMPTEL_CUPTI_SPEC_H

#include <stddef.h>
#include <stdint.h>

enum { NV_SUCCESS = 0, NV_MAX_LIMIT_REACHED = 12, NV_NOT_INITIALIZED = 15, NV_MULTIPLE_SUBSCRIBERS = 39 };

enum { NV_MEMCPY = 1, NV_MEMSET = 2, NV_CONCURRENT_KERNEL = 10, NV_PEER_MEMCPY = 22 };

enum { NV_FLUSH_FORCED = 1 };

enum { NV_DRIVER_DOMAIN = 1, NV_API_ENTER = 0 };

// The driver's functions that give a device work, with their callback ids.
#define NV_KERNEL_CALLS(X)                                                                   \
  X(cuLaunchKernel, 307) X(cuLaunchKernel_ptsz, 442) X(cuLaunchKernelEx, 652)                \
  X(cuLaunchKernelEx_ptsz, 653) X(cuLaunchCooperativeKernel, 477) X(cuLaunchCooperativeKernel_ptsz, 478)

#define NV_DATA_CALLS(X)                                                                            \
  X(cuMemcpyHtoDAsync_v2, 277) X(cuMemcpyDtoHAsync_v2, 279) X(cuMemcpyDtoDAsync_v2, 281)            \
  X(cuMemcpyAsync, 306) X(cuMemcpyPeerAsync, 319) X(cuMemcpy2DAsync_v2, 289)                        \
  X(cuMemcpy3DAsync_v2, 291) X(cuMemcpyBatchAsync, 776)                                             \
  X(cuMemcpyHtoD_v2, 276) X(cuMemcpyDtoH_v2, 278) X(cuMemcpyDtoD_v2, 280) X(cuMemcpy, 305)          \
  X(cuMemcpyPeer, 318) X(cuMemcpy2D_v2, 287) X(cuMemcpy3D_v2, 290)                                  \
  X(cuMemcpyHtoDAsync_v2_ptsz, 421) X(cuMemcpyDtoHAsync_v2_ptsz, 422)                               \
  X(cuMemcpyDtoDAsync_v2_ptsz, 423) X(cuMemcpyAsync_ptsz, 418) X(cuMemcpyPeerAsync_ptsz, 426)       \
  X(cuMemsetD8Async, 216) X(cuMemsetD16Async, 218) X(cuMemsetD32Async, 220)                         \
  X(cuMemsetD2D8Async, 222) X(cuMemsetD2D16Async, 224) X(cuMemsetD2D32Async, 226)                   \
  X(cuMemsetD8_v2, 249) X(cuMemsetD16_v2, 250) X(cuMemsetD32_v2, 251)

typedef struct {
  uint32_t site;
  const void *unused[5];
  uint32_t context_id;
  void *correlation_data;
  uint32_t correlation;
} nv_call;

// An activity record of one of the four kinds. Times of 0 are unknown.
typedef struct {
  uint32_t kind, unused[3];
  uint64_t start, end;
  union {
    struct {
      uint32_t device, context, stream, correlation;
    } data; // a copy or a memset
    struct {
      uint32_t device, context, stream, sides[4], correlation;
    } peer;
    struct {
      uint64_t completed;
      uint32_t device, context, stream, grid[3], block[3], memory[4], correlation;
    } kernel;
  };
} nv_record;

typedef void (*nv_call_fn)(void *data, uint32_t domain, uint32_t id, const nv_call *call);
typedef void (*nv_request_fn)(uint8_t **buffer, size_t *bytes, size_t *most_records);
typedef void (*nv_complete_fn)(void *context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t valid);

// Each is the function of this name with "cupti" in front, and returns NV_SUCCESS or an error.
typedef struct {
  int (*Subscribe)(void **subscriber, nv_call_fn, void *data);
  int (*Unsubscribe)(void *subscriber);
  int (*EnableCallback)(uint32_t enable, void *subscriber, uint32_t domain, uint32_t id);
  int (*ActivityRegisterCallbacks)(nv_request_fn, nv_complete_fn);
  int (*ActivityEnable)(uint32_t kind);
  int (*ActivityFlushAll)(uint32_t flags);
  int (*ActivityGetNextRecord)(uint8_t *buffer, size_t valid, const nv_record **record);
  int (*ActivityGetNumDroppedRecords)(void *context, uint32_t stream, size_t *dropped);
  int (*GetTimestamp)(uint64_t *nanoseconds);
  int (*GetVersion)(uint32_t *version);
  int (*GetResultString)(int result, const char **text);
} nv_interface;

// The CUDA release of an answer of cuptiGetVersion, written as the driver writes it:
// 12090 is 12.9. From 13.0 on the answer is the release, as in 130201. 0 if unknown.
// The libraries of 12.0 and 12.1 both answer as 11.8's does, and only their soname tells them from that.
enum { NV_CUDA_11_8 = 11080, NV_CUDA_12_0_OR_1 = 12001 };
static inline int nv_cuda_release(uint32_t version) {
  static const int releases[] = {[13] = 11000, 11010, 11020, 11050, 11060, 11080, 12000, 12020,
                                 12030,        12040, 12050, 12060, 12070, 12080, 12090, 12090};
  if (version < sizeof releases / sizeof *releases) return releases[version];
  return (int)(version / 10000 * 1000 + version / 100 % 100 * 10) * (version >= 10000);
}

#endif
