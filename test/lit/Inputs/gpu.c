#define _GNU_SOURCE
#include "gpu.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { STRIDE = 112 }; // not sizeof(ompt_record_ompt_t)

// Each thread fills buffers of its own.
struct buffer {
  struct buffer *older, *next_scheduled;
  char *memory;
  size_t size;
  int used, delivered;
  bool full, is_scheduled;
};

struct gpu gpu;
_Atomic long gpu_spins, gpu_clock_readings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over the buffers
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t helper;
static struct buffer *buffers, *scheduled;
static int driver;
static long rounds, undelivered, epoch, wall_offset;
static uint64_t enabled;
static atomic_bool flushed, stopped, finalized;
static ompt_callback_buffer_request_t request;
static ompt_callback_buffer_complete_t complete;

static long read_clock(clockid_t id) {
  struct timespec t;
  clock_gettime(id, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

long wall_now(void) { return read_clock(CLOCK_MONOTONIC) + wall_offset; }

// The clock runs 300 parts in a million fast, unless the tool cannot read it to find out.
static ompt_device_time_t ticks_at(long wall) {
  double elapsed = (double)(wall - epoch) * (gpu.no_clock ? 1 : 1.0003);
  return 7000000000000 + (long)(gpu.no_translate ? elapsed : elapsed / 10);
}

// Every entry point needs the driver's descriptor, and a device that is not finalized.
static void enter(void) { assert(fcntl(driver, F_GETFD) >= 0 && !finalized); }

static ompt_set_result_t set_trace(ompt_device_t *device, unsigned enable, unsigned type) {
  enter();
  enabled |= (uint64_t)(enable && device) << type;
  return ompt_set_always;
}

// Hands over a buffer's new records in two parts, the later first. A full one then completes once more, owned and empty.
static void deliver(struct buffer *b) {
  int n = b->used - b->delivered, half = n / 2;
  char *first = b->memory + b->delivered * STRIDE;
  if (n) complete(0, b->memory, (size_t)(n - half) * STRIDE, (ompt_buffer_cursor_t)(first + half * STRIDE), 0);
  if (half) complete(0, b->memory, (size_t)half * STRIDE, (ompt_buffer_cursor_t)first, 0);
  b->delivered = b->used;
  undelivered -= n;
  if (b->full) complete(0, b->memory, 0, 0, 1);
}

// ROCm's helper thread. It sleeps only while no buffer is scheduled, and a buffer stays so until it is full.
static void *help(void *unused) {
  pthread_mutex_lock(&lock);
  while (!stopped) {
    bool had_work = false;
    for (struct buffer **link = &scheduled, *b; (b = *link);) {
      had_work |= b->full || b->delivered < b->used;
      deliver(b);
      if (b->full) *link = b->next_scheduled;
      else link = &b->next_scheduled;
    }
    gpu_spins += scheduled && !had_work;
    rounds++;
    pthread_cond_broadcast(&changed);
    while (!scheduled && !stopped) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    sched_yield();
    pthread_mutex_lock(&lock);
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

static void schedule(struct buffer *b) {
  if (b->is_scheduled) return;
  b->is_scheduled = true;
  b->next_scheduled = scheduled;
  scheduled = b;
  pthread_cond_broadcast(&changed);
}

static void deliver_all(void) {
  pthread_mutex_lock(&lock);
  for (struct buffer *b = buffers; b; b = b->older)
    if (!b->full) schedule(b);
  for (long round = rounds; scheduled && rounds == round;) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

static int start_trace(ompt_device_t *device, ompt_callback_buffer_request_t r, ompt_callback_buffer_complete_t c) {
  enter();
  assert(strcmp(device_type, "generic-64bit")); // ROCm would take it for a GPU
  request = r, complete = c;
  return device && !pthread_create(&helper, NULL, help, NULL);
}

static int flush_trace(ompt_device_t *device) {
  enter();
  assert(!stopped);
  while (gpu.flush_hangs) pause();
  deliver_all();
  return flushed = device != NULL;
}

static int stop_trace(ompt_device_t *device) {
  enter();
  assert(!stopped && (flushed || gpu.no_flush));
  if (gpu.no_flush) deliver_all();
  pthread_mutex_lock(&lock);
  stopped = true;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  return device && !pthread_join(helper, NULL);
}

static _Thread_local ompt_buffer_cursor_t range_start;

static ompt_record_ompt_t *get_record(ompt_buffer_t *buffer, ompt_buffer_cursor_t cursor) {
  enter();
  assert(buffer && cursor);
  if (!range_start) range_start = cursor;
  return (ompt_record_ompt_t *)cursor;
}

static int advance(ompt_device_t *device, ompt_buffer_t *buffer, size_t size, ompt_buffer_cursor_t cursor,
                   ompt_buffer_cursor_t *next) {
  enter();
  *next = cursor + STRIDE;
  if (device && buffer && *next < range_start + size) return 1;
  return range_start = 0;
}

static ompt_device_time_t device_time(ompt_device_t *device) {
  assert(device && !finalized);
  gpu_clock_readings++;
  return ticks_at(wall_now());
}

// The rate is right, and the place is milliseconds off.
static double translate(ompt_device_t *device, ompt_device_time_t time) {
  enter();
  return device ? (double)time * 1e-8 + 0.004 : 0;
}

static ompt_interface_fn_t lookup(const char *name) {
#define OFFER(entry, function, when) if (!strcmp(name, "ompt_" entry) && (when)) return (ompt_interface_fn_t)function
  OFFER("set_trace_ompt", set_trace, true);
  OFFER("start_trace", start_trace, true);
  OFFER("flush_trace", flush_trace, !gpu.no_flush);
  OFFER("stop_trace", stop_trace, true);
  OFFER("get_record_ompt", get_record, true);
  OFFER("advance_buffer_cursor", advance, true);
  OFFER("get_device_time", device_time, !gpu.no_clock);
  OFFER("translate_time", translate, !gpu.no_translate);
  return NULL;
}

void start_gpu(void) {
  long best = 1000000000;
  for (int attempt = 0; attempt < 20; attempt++) {
    long before = read_clock(CLOCK_MONOTONIC), wall = read_clock(CLOCK_REALTIME), took = read_clock(CLOCK_MONOTONIC) - before;
    if (took < best) best = took, wall_offset = wall - before - took / 2;
  }
  epoch = wall_now();
  driver = fcntl(open("/dev/null", O_RDONLY), F_DUPFD, 100);
  device_type = gpu.type ? gpu.type : "gfx90a";
  start_tool("AOMP");
  init_device(0, gpu.no_tracing ? NULL : lookup);
}

// A buffer is found to be full, and is scheduled, only when its thread has one more record.
static void append(ompt_record_ompt_t r) {
  static _Thread_local struct buffer *own;
  if (!own || (size_t)(own->used + 1) * STRIDE > own->size) {
    if (own) own->full = true, schedule(own);
    own = calloc(1, sizeof *own);
    request(0, (ompt_buffer_t **)&own->memory, &own->size);
    own->older = buffers;
    buffers = own;
  }
  memcpy(own->memory + own->used++ * STRIDE, &r, sizeof r);
  undelivered++;
}

void gpu_record(ompt_id_t id, int optype, long start, long end) {
  int type = optype ? ompt_callback_target_data_op : ompt_callback_target_submit;
  ompt_record_ompt_t r = {.type = type + (gpu.emi_records ? 25 : 0), .time = ticks_at(start)};
  if (optype)
    r.record.target_data_op = (ompt_record_target_data_op_t){.host_op_id = id, .optype = optype, .end_time = ticks_at(end)};
  else
    r.record.target_kernel = (ompt_record_target_kernel_t){id, 1, 110, ticks_at(end)};
  pthread_mutex_lock(&lock);
  if (enabled >> r.type & 1) append(r);
  // A region's own record has no time.
  if (!optype && request) append((ompt_record_ompt_t){.type = gpu.emi_records ? ompt_callback_target_emi : ompt_callback_target});
  pthread_mutex_unlock(&lock);
}

void finalize_gpu(void) {
  if (gpu.frees_early) {
    flush_trace(&gpu);
    stop_trace(&gpu);
  }
  CALL(device_finalize, 0);
  finalized = true;
  assert(!request || gpu.flush_hangs || (stopped && !undelivered));
}
