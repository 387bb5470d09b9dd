// A mock of NVIDIA's driver, libcuda.so.1: enough for the CUDA plugin of LLVM 19 and 22.
// A stream is a thread, device memory is malloc's, and a kernel only takes time: its code never runs.
// The functions are declared by NVIDIA's own cuda.h. This file has what their definitions share.
#pragma once
#include <cuda.h>
#include <cupti_driver_cbid.h>

#include "../../mock/common.h"

#pragma GCC visibility push(hidden)

// settings.c. Each comes from the variable that is named beside it, with its default.

extern struct cuda_settings {
  long version;    // MOCK_DRIVER_VERSION=12090: the newest CUDA that the driver supports
  bool all_pinned; // MOCK_PINNED=0: treat all host memory as pinned, so that no copy blocks
  bool blocking;   // CUDA_LAUNCH_BLOCKING=0: a launch waits for its kernel, as NVIDIA documents
} cuda_settings;

// observe.c: the hooks of ../hooks.h.

// A call that CUPTI can see. Its work carries the same correlation id.
struct call {
  int id;
  uint32_t correlation;
};
struct call call_enter(CUpti_driver_api_trace_cbid id);
void call_leave(struct call call);

// streams.c

// One entry in a stream's queue.
struct work {
  struct work *next;
  void (*perform)(struct work *); // its effect, if it has one

  // Launches and copies have a name. They take exactly their duration, however busy the machine is.
  const char *name;
  uint32_t correlation;
  uint64_t duration_ns;
  size_t bytes;
  unsigned grid, block;

  union {
    struct { void *to; const void *from; } copy;
    struct { void *to; int value; } fill;
    struct { CUhostFn function; void *data; } host;
    struct mark { CUstream stream; uint64_t count; } awaited;
    struct touched touched;
  };
};

// A mark is a place in a stream: it is reached when that many of its entries are done.
struct mark stream_enqueue(CUstream stream, struct work work);
struct mark stream_end(CUstream stream);
bool mark_reached(struct mark mark);
void mark_await(struct mark mark);
int stream_id(CUstream stream);
void await_device(int device);

// devices.c

int current_device(void);

// modules.c

struct CUfunc_st {
  const char *name;
  size_t argument_bytes;
};

#pragma GCC visibility pop
