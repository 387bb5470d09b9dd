// The mock CUPTI's activity records, and their buffers.
#include "cupti_mock.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// One call of the driver. Its times are 0 until its work has ended.
struct entry {
  struct entry *older;
  CUpti_ActivityKind kind;
  uint32_t correlation, device, stream, grid, block;
  uint64_t bytes, start, end;
  bool keeps_zeros;
};

struct buffer {
  struct buffer *older;
  uint8_t *memory;
  size_t size, reserved;
  struct entry *entries;
  int running;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over the buffers
static struct buffer *buffers;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
static _Atomic size_t dropped;

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested, CUpti_BuffersCallbackCompleteFunc completed) {
  require_subscriber();
  request = requested;
  complete = completed;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  require_subscriber();
  assert(request && kind != CUPTI_ACTIVITY_KIND_KERNEL); // that kind would make kernels run one by one
  if (has_fault("mig")) return CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED;
  enabled[kind] = true;
  return CUPTI_SUCCESS;
}

static CUpti_ActivityKind kind_of(CUpti_CallbackId id) {
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) return CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async) return CUPTI_ACTIVITY_KIND_MEMSET;
  return id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeerAsync ? CUPTI_ACTIVITY_KIND_MEMCPY2 : CUPTI_ACTIVITY_KIND_MEMCPY;
}

static size_t size_of(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return sizeof(CUpti_ActivityKernel9);
  if (kind == CUPTI_ACTIVITY_KIND_MEMSET) return sizeof(CUpti_ActivityMemset4);
  return kind == CUPTI_ACTIVITY_KIND_MEMCPY2 ? sizeof(CUpti_ActivityMemcpyPtoP4) : sizeof(CUpti_ActivityMemcpy6);
}

static bool is_staged(CUpti_ActivityKind kind) { return kind == CUPTI_ACTIVITY_KIND_MEMCPY2 && has_fault("staged"); }

static void reserve(struct entry entry) {
  size_t size = is_staged(entry.kind) ? 2 * size_of(CUPTI_ACTIVITY_KIND_MEMCPY) : size_of(entry.kind), most;
  if (!buffers || buffers->reserved + size > buffers->size) {
    struct buffer *fresh = calloc(1, sizeof *fresh);
    request(&fresh->memory, &fresh->size, &most);
    assert(fresh->memory && (uintptr_t)fresh->memory % 8 == 0 && fresh->size >= size && most == 0);
    fresh->older = buffers;
    buffers = fresh;
  }
  entry.older = buffers->entries;
  buffers->entries = memcpy(malloc(sizeof entry), &entry, sizeof entry);
  buffers->reserved += size;
  buffers->running++;
}

void activity_called(CUpti_CallbackId id, uint32_t correlation) {
  static _Atomic unsigned kernels;
  CUpti_ActivityKind kind = kind_of(id);
  if (!enabled[kind]) return;
  bool unlucky = kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && ++kernels % 2 == 0;
  if (unlucky && has_fault("drops")) {
    dropped++;
    return;
  }
  pthread_mutex_lock(&lock);
  reserve((struct entry){.kind = kind, .correlation = correlation, .keeps_zeros = unlucky && has_fault("zeros")});
  pthread_mutex_unlock(&lock);
}

void activity_ended(const char *name, uint32_t correlation, int device, int stream, size_t bytes, uint64_t start, uint64_t end,
                    unsigned grid, unsigned block) {
  pthread_mutex_lock(&lock);
  bool found = false;
  for (struct buffer *buffer = buffers; buffer && !found; buffer = buffer->older) {
    struct entry *e = buffer->entries;
    while (e && e->correlation != correlation) e = e->older;
    if (!(found = e)) continue;
    // CUDA's own numbers of devices need not be OpenMP's.
    e->device = 7 - device, e->stream = stream, e->grid = grid, e->block = block, e->bytes = bytes;
    if (!e->keeps_zeros) e->start = timestamp_at(start), e->end = timestamp_at(end);
    buffer->running--;
  }
  pthread_mutex_unlock(&lock);
}

// Returns the size of what it wrote.
static size_t write_record(void *to, struct entry e) {
#define COMMON .kind = e.kind, .start = e.start, .end = e.end, .deviceId = e.device, .streamId = e.stream, .correlationId = e.correlation
  if (is_staged(e.kind)) {
    struct entry down = e, up = e;
    down.kind = up.kind = CUPTI_ACTIVITY_KIND_MEMCPY;
    down.end = up.start = e.start + (e.end - e.start) / 2;
    size_t first = write_record(to, up);
    return first + write_record((char *)to + first, down);
  }
  if (e.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
    *(CUpti_ActivityKernel9 *)to =
        (CUpti_ActivityKernel9){COMMON, .gridX = e.grid, .gridY = 1, .gridZ = 1, .blockX = e.block, .blockY = 1, .blockZ = 1};
  else if (e.kind == CUPTI_ACTIVITY_KIND_MEMSET)
    *(CUpti_ActivityMemset4 *)to = (CUpti_ActivityMemset4){COMMON, .bytes = e.bytes};
  else if (e.kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
    *(CUpti_ActivityMemcpyPtoP4 *)to = (CUpti_ActivityMemcpyPtoP4){COMMON, .bytes = e.bytes};
  else
    *(CUpti_ActivityMemcpy6 *)to = (CUpti_ActivityMemcpy6){COMMON, .bytes = e.bytes};
  return size_of(e.kind);
}

// The newest record comes first.
static void hand_over(struct buffer *buffer) {
  size_t valid = 0;
  for (struct entry *e; (e = buffer->entries); free(e)) {
    valid += write_record(buffer->memory + valid, *e);
    buffer->entries = e->older;
  }
  complete(NULL, 0, buffer->memory, buffer->size, valid);
  free(buffer);
}

static struct buffer *take_buffer(bool forced) {
  pthread_mutex_lock(&lock);
  struct buffer **link = &buffers;
  while (*link && (*link)->running && !forced) link = &(*link)->older;
  struct buffer *taken = *link;
  if (taken) *link = taken->older;
  pthread_mutex_unlock(&lock);
  return taken;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  require_subscriber();
  bool forced = flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
  while (has_fault("hangs")) pause();
  for (struct buffer *buffer; (forced || !has_fault("late")) && (buffer = take_buffer(forced));) hand_over(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid, CUpti_Activity **record) {
  uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;
  if (next >= buffer + valid) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = (CUpti_Activity *)next;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
  *count = atomic_exchange(&dropped, 0);
  return CUPTI_SUCCESS;
}
