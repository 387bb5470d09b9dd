// Follows the kernels and copies that LLVM's AMDGPU plugin gives to the HSA runtime.
//
// Each has a signal, which falls to 0 at its end. With profiling on, the GPU leaves the
// work's times in that signal. They are fetched just before the plugin resets or destroys
// the signal, or earlier by a poll. Every call is passed on unchanged, and nothing waits for the GPU.
#include "device_hsa.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "journal_writer.h"

enum { BUCKET_BITS = 8 };

struct queue {
  struct queue *next;
  rocr_queue *queue;
  rocr_agent agent;
  const void *owner;
};

struct work {
  struct work *next;
  rocr_signal signal;
  rocr_agent agent; // 0 for a copy
  uint64_t call;
  uint32_t teams, threads;
};

// The runtime's own functions. They are written inside hsa_init, before any other call.
static rocr_core_table core;
static rocr_amd_table amd;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over these
static struct queue *queues;
static struct work *unfetched[1 << BUCKET_BITS]; // by signal
static uint64_t last_call = UINT32_MAX;          // CUPTI's ids have 32 bits, so the two never meet
static uint64_t first_reading, last_reading;     // of HSA's clock
// Whose queues are timed, or NULL while nothing is. A load without the lock only spares taking it.
static const void *_Atomic plugin;

static THREAD_LOCAL const void *last_owner;
static THREAD_LOCAL bool entered;
static THREAD_LOCAL int saved_errno;

// This fails in a signal handler that has interrupted the lock's holder, as one that calls exit may.
static bool enter(void) {
  if (entered) return false;
  entered = true;
  atomic_signal_fence(memory_order_seq_cst); // pairs with such a handler's read
  saved_errno = errno;
  pthread_mutex_lock(&lock);
  return true;
}

static void leave(void) {
  pthread_mutex_unlock(&lock);
  errno = saved_errno;
  entered = false;
}

// The place in the table that has a signal's work, or where that would go.
static struct work **place_of(rocr_signal signal) {
  struct work **place = &unfetched[signal * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
  while (*place && (*place)->signal != signal) place = &(*place)->next;
  return place;
}

static uint64_t read_clock(void *unused UNUSED) {
  core.system_get_info(ROCR_TIMESTAMP, &last_reading);
  if (!first_reading) first_reading = last_reading;
  return last_reading;
}

static void record_clock(void) { device_clock_record(-DRIVER_HSA, read_clock, NULL); }

static bool has_ended(const struct work *w) { return core.signal_load_scacquire(w->signal) == 0; }

static rocr_times times_of(const struct work *w) {
  rocr_times times;
  int status = w->agent ? amd.profiling_get_dispatch_time(w->agent, w->signal, &times)
                        : amd.profiling_get_async_copy_time(w->signal, &times);
  return status == ROCR_SUCCESS ? times : (rocr_times){0};
}

// Records the work at a place, and takes it out of the table.
static void finish(struct work **place, bool has_times) {
  struct work *w = *place;
  rocr_times times = has_times ? times_of(w) : (rocr_times){0};
  // Readers go by the readings so far, which give the clock's rate too roughly for a time far beyond them.
  if (times.end > last_reading + (last_reading - first_reading)) record_clock();
  struct thread *t = thread_for(false);
  if (t)
    record(t, INSTANT,
           DEVICE_OP_RECORD(.id = w->call, .start = times.start, .end = times.end, .device = -DRIVER_HSA,
                            .optype = w->agent ? 0 : OMPT_OP_TRANSFER, .teams = w->teams, .threads = w->threads));
  *place = w->next;
  free(w);
}

// Takes work of the thread's operation.
static void add(struct thread *t, struct work work) {
  struct work **place = place_of(work.signal), *w = malloc(sizeof *w);
  if (*place) finish(place, false); // the signal was reset unseen, so its times may be the new work's
  if (!w) return;
  *w = work;
  w->call = ++last_call;
  w->next = *place;
  *place = w;
  device_record_call(t, w->call);
}

// The plugin still holds its queue's lock, so the packet is there even if the GPU has taken it.
static void add_kernel(struct thread *t, const struct queue *q, uint64_t index) {
  const rocr_packet *packet = (const rocr_packet *)q->queue->packets + index % q->queue->size;
  struct work work = {.signal = packet->done, .agent = q->agent, .teams = 1, .threads = 1};
  for (size_t i = 0; i < COUNT(packet->grid); i++) {
    if (!packet->workgroup[i]) return; // it is a barrier
    work.teams *= packet->grid[i] / packet->workgroup[i];
    work.threads *= packet->workgroup[i];
  }
  if (work.signal) add(t, work);
}

static void fetch(rocr_signal signal) {
  struct work **place = place_of(signal);
  if (*place) finish(place, has_ended(*place));
}

// A store either rings a queue's doorbell, or prepares a signal for its next work.
static void before_store(rocr_signal signal, int64_t value) {
  if (!plugin || !enter()) return;
  fetch(signal);
  struct thread *t = device_launching_thread(true);
  for (const struct queue *q = queues; t && q; q = q->next)
    if (q->owner == plugin && q->queue->doorbell == signal) add_kernel(t, q, (uint64_t)value);
  leave();
}

static void on_store_relaxed(rocr_signal signal, int64_t value) {
  before_store(signal, value);
  core.signal_store_relaxed(signal, value);
}

static void on_store_screlease(rocr_signal signal, int64_t value) {
  before_store(signal, value);
  core.signal_store_screlease(signal, value);
}

static int on_signal_destroy(rocr_signal signal) {
  if (plugin && enter()) {
    fetch(signal);
    leave();
  }
  return core.signal_destroy(signal);
}

static int on_copy(void *to, rocr_agent to_agent, const void *from, rocr_agent from_agent, uint64_t bytes,
                   uint32_t count, const rocr_signal *awaited, rocr_signal done) {
  int status = amd.memory_async_copy(to, to_agent, from, from_agent, bytes, count, awaited, done);
  struct thread *t = plugin && status == ROCR_SUCCESS && bytes ? device_launching_thread(false) : NULL;
  if (t && enter()) {
    add(t, (struct work){.signal = done});
    leave();
  }
  return status;
}

// A queue is profiled before its first packet, as HIP does it. If that fails, correlate/ finds the times stale.
static int on_queue_create(rocr_agent agent, uint32_t size, uint32_t type, void *on_error, void *data,
                           uint32_t private_bytes, uint32_t group_bytes, rocr_queue **queue) {
  int status = core.queue_create(agent, size, type, on_error, data, private_bytes, group_bytes, queue);
  if (status != ROCR_SUCCESS || !on_error || !enter()) return status;
  last_owner = on_error;
  struct queue *q = malloc(sizeof *q);
  if (q) {
    *q = (struct queue){queues, *queue, agent, on_error};
    queues = q;
    if (q->owner == plugin) amd.profiling_set_profiler_enabled(q->queue, 1);
  }
  leave();
  return status;
}

static void forget_queue(struct queue **place) {
  struct queue *q = *place;
  *place = q->next;
  free(q);
}

static int on_queue_destroy(rocr_queue *queue) {
  if (enter()) {
    struct queue **place = &queues;
    while (*place && (*place)->queue != queue) place = &(*place)->next;
    if (*place) forget_queue(place);
    leave();
  }
  return core.queue_destroy(queue);
}

void hsa_work_attach(rocr_root_table *table) {
  core = *table->core;
  amd = *table->amd;
  table->core->queue_create = on_queue_create;
  table->core->queue_destroy = on_queue_destroy;
  table->core->signal_destroy = on_signal_destroy;
  table->core->signal_store_relaxed = on_store_relaxed;
  table->core->signal_store_screlease = on_store_screlease;
  table->amd->memory_async_copy = on_copy;
}

// The runtime puts its own functions back by itself.
void hsa_work_detach(void) {
  plugin = NULL;
  if (!enter()) return;
  while (queues) forget_queue(&queues);
  for (size_t i = 0; i < COUNT(unfetched); i++)
    while (unfetched[i]) finish(&unfetched[i], false);
  leave();
}

const void *hsa_work_queue_owner(void) { return last_owner; }

int hsa_work_start(const void *owner) {
  if (plugin || !enter()) return ROCR_SUCCESS;
  int status = amd.profiling_async_copy_enable(true);
  for (const struct queue *q = queues; q && status == ROCR_SUCCESS; q = q->next)
    if (q->owner == owner) status = amd.profiling_set_profiler_enabled(q->queue, 1);
  if (status == ROCR_SUCCESS) plugin = owner;
  leave();
  return status;
}

void hsa_work_collect(void) {
  if (!enter()) return;
  if (plugin) record_clock();
  for (size_t i = 0; plugin && i < COUNT(unfetched); i++) {
    for (struct work **place = &unfetched[i]; *place;) {
      if (has_ended(*place)) finish(place, true);
      else place = &(*place)->next;
    }
  }
  leave();
}

// Another thread of the parent may have been changing the lists.
void hsa_work_after_fork(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  plugin = NULL;
  queues = NULL;
  memset(unfetched, 0, sizeof unfetched);
}
