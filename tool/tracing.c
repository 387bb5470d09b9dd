// OMPT device tracing: the device's own times of kernels and copies.
//
// The entry points need the driver's descriptors, which Go's threads lack, so
// all of this is C. Each device has a thread that flushes it, because a flush
// can deadlock, and the program must not wait for that beyond a deadline.
#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

#include "callbacks.h"

enum { BUFFER_BYTES = 256 << 10 };
// Well inside the horizon of correlate/timing.go.
#define FLUSH_INTERVAL (200 * MILLISECOND)

// Never freed: a thread that is stuck in the runtime may still return to one.
struct tracer {
  int device;
  void *handle;
  tracing_interface call;
  sem_t stop, stopped;
  bool stopping;
  bool finalized; // the entry points are no longer valid
};

// Stored before the trace starts, and loaded by the buffer callbacks.
static struct tracer *tracers[MAX_DEVICES];

static struct tracer *tracer_of(int device) {
  return device >= 0 && device < MAX_DEVICES ? __atomic_load_n(&tracers[device], __ATOMIC_ACQUIRE) : NULL;
}

static bool valid(struct tracer *d) { return d && !__atomic_load_n(&d->finalized, __ATOMIC_ACQUIRE); }

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Reads both clocks together. ompt_translate_time is too coarse to place a
// time, but where it is all there is, it still gives the rate.
static void calibrate(struct tracer *d) {
  uint64_t best = UINT64_MAX, device_time = 0, time = 0, translated[2] = {0};
  for (int attempt = 0; attempt < 5 && d->call.get_device_time; attempt++) {
    uint64_t before = journal_now(), reading = d->call.get_device_time(d->handle);
    uint64_t took = journal_now() - before;
    if (took >= best) continue;
    best = took;
    device_time = reading;
    time = before + took / 2;
  }
  for (uint64_t i = 0; i < 2 && !d->call.get_device_time && d->call.translate_time; i++)
    translated[i] = bits_of(d->call.translate_time(d->handle, i << 40));
  struct thread *t = thread_for(false);
  if (t) record(t, RECORD_CLOCK, 0, FIELDS(number(d->device), device_time, time, translated[0], translated[1]));
}

static void on_buffer_request(int device UNUSED, void **buffer, size_t *bytes) {
  int saved_errno = errno;
  *buffer = malloc(BUFFER_BYTES);
  *bytes = *buffer ? BUFFER_BYTES : 0;
  errno = saved_errno;
}

static void keep(int device, const device_record *r) {
  bool kernel = r->type == OMPT_SUBMIT || r->type == OMPT_SUBMIT_EMI;
  if (!kernel && r->type != OMPT_DATA_OP && r->type != OMPT_DATA_OP_EMI) return;
  struct thread *t = r->kernel.host_op_id == SKIPPED ? NULL : thread_for(false);
  if (t)
    record(t, RECORD_DEVICE_OP, 0,
           FIELDS(r->kernel.host_op_id, r->time, kernel ? r->kernel.end_time : r->data_op.end_time,
                  kernel ? 0 : number(r->data_op.optype), kernel ? r->kernel.granted_teams : 0,
                  number(device)));
}

// AMD completes a buffer in parts that we do not own, and last with an empty range that we do.
static void on_buffer_complete(int device, void *buffer, size_t bytes, uint64_t cursor, int owned) {
  struct tracer *d = tracer_of(device);
  if (bytes && valid(d)) {
    calibrate(d); // so that every record lies before the newest reading
    for (const device_record *r; (r = d->call.get_record_ompt(buffer, cursor));) {
      keep(device, r);
      if (!d->call.advance_buffer_cursor(d->handle, buffer, bytes, cursor, &cursor)) break;
    }
  }
  if (owned) free(buffer);
}

static void *flush_until_stopped(void *tracer) {
  struct tracer *d = tracer;
  for (bool last = false; !last;) {
    struct timespec deadline = deadline_in(FLUSH_INTERVAL);
    last = !sem_timedwait(&d->stop, &deadline);
    if (valid(d)) calibrate(d);
    if (valid(d) && d->call.flush_trace) d->call.flush_trace(d->handle);
  }
  if (valid(d) && d->call.stop_trace) d->call.stop_trace(d->handle);
  sem_post(&d->stopped);
  return NULL;
}

void tracing_start(int device, void *handle, lookup_fn lookup) {
  tracing_interface call;
#define LOOK_UP(name) (call.name = (__typeof__(call.name))lookup("ompt_" #name))
  if (!LOOK_UP(start_trace) || !LOOK_UP(get_record_ompt) || !LOOK_UP(advance_buffer_cursor)) return;
  LOOK_UP(set_trace_ompt), LOOK_UP(flush_trace), LOOK_UP(stop_trace);
  LOOK_UP(get_device_time), LOOK_UP(translate_time);
  struct tracer *d = calloc(1, sizeof *d);
  if (!d) return;
  *d = (struct tracer){.device = device, .handle = handle, .call = call};
  sem_init(&d->stop, 0, 0);
  sem_init(&d->stopped, 0, 0);

  // AMD's versions number the records by either form of the callbacks.
  static const unsigned types[] = {OMPT_DATA_OP, OMPT_SUBMIT, OMPT_DATA_OP_EMI, OMPT_SUBMIT_EMI};
  for (size_t i = 0; i < COUNT(types) && call.set_trace_ompt; i++) call.set_trace_ompt(handle, 1, types[i]);
  __atomic_store_n(&tracers[device], d, __ATOMIC_RELEASE);
  d->stopping = !call.start_trace(handle, on_buffer_request, on_buffer_complete);
  if (d->stopping) return;
  process_record(RECORD_TRACING, OMPT_BEGIN, FIELDS(number(device)), NULL);
  if (call.get_device_time) calibrate(d);
  d->stopping = !start_thread(flush_until_stopped, d);
}

static bool ask_to_stop(struct tracer *d) {
  return d && !__atomic_exchange_n(&d->stopping, true, __ATOMIC_ACQ_REL) && !sem_post(&d->stop);
}

static void await_stop(struct tracer *d, const struct timespec *deadline) {
  int saved_errno = errno, late;
  while ((late = sem_timedwait(&d->stopped, deadline)) && errno == EINTR) continue;
  if (late) say(LOG_WARN, "device %d did not finish flushing; its last operations have only launch times", d->device);
  process_record(RECORD_TRACING, OMPT_END, FIELDS(number(d->device)), NULL);
  errno = saved_errno;
}

static struct timespec stop_deadline(void) {
  return deadline_in(settings.flush_timeout < 2 * SECOND ? settings.flush_timeout : 2 * SECOND);
}

void tracing_stop(int device) {
  struct tracer *d = tracer_of(device);
  struct timespec deadline = stop_deadline();
  if (ask_to_stop(d)) await_stop(d, &deadline);
  if (d) __atomic_store_n(&d->finalized, true, __ATOMIC_RELEASE);
}

void tracing_stop_all(void) {
  bool asked[MAX_DEVICES];
  struct timespec deadline = stop_deadline();
  for (int device = 0; device < MAX_DEVICES; device++) asked[device] = ask_to_stop(tracer_of(device));
  for (int device = 0; device < MAX_DEVICES; device++)
    if (asked[device]) await_stop(tracer_of(device), &deadline);
}

void tracing_after_fork(void) { memset(tracers, 0, sizeof tracers); }
