// The device source for OMPT's tracing interface, which AMD's runtime has.
//
// It flushes only at the end, or when the program asks. After a flush of a buffer that
// is not full, a thread of ROCm's spins until that buffer is. So buffers are small, and
// correlate/ waits for the records that lie in a part-filled one.
#include <errno.h>
#include <stdlib.h>

#include "device.h"
#include "journal_writer.h"
#include "ompt_quirks.h"

// About 140 records. No smaller, because that thread also spins while a full buffer's last kernel runs.
enum { BUFFER_BYTES = 16 << 10 };

struct ompt_device {
  int device;
  void *handle;
  tracing_interface call;
  bool frees_early; // see may_free_tracing_before_finalize
  bool stopped;
  uint64_t started;
  // The runtime's threads use these two as well. They order no other memory.
  _Atomic uint64_t last_reading;   // of the clock
  _Atomic uint32_t reading_period; // of a ring, at that reading
};

struct buffer {
  char records[BUFFER_BYTES];
  bool completed; // at least in part
};

// Of all devices that free early: the buffers that the runtime has, and those of them that it has never completed.
// They order no other memory.
static _Atomic int buffers_out, buffers_untouched;

static const struct device_source ompt_source;

static bool frees_early(int device) {
  struct ompt_device *d = device_tracing_state(device, &ompt_source);
  return d && d->frees_early;
}

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Without ompt_get_device_time, two results of ompt_translate_time are recorded:
// those are too coarse to align the clocks, but they give the rate of the device's.
static void calibrate(struct ompt_device *d) {
  d->last_reading = journal_now();
  d->reading_period = ring_present_period();
  if (d->call.get_device_time) {
    device_clock_record(d->device, d->call.get_device_time, d->handle);
    return;
  }
  uint64_t translated[2] = {0};
  for (uint64_t i = 0; i < 2 && d->call.translate_time; i++)
    translated[i] = bits_of(d->call.translate_time(d->handle, i << 40));
  struct thread *t = thread_for(false);
  if (!t) return;
  record(t, INSTANT, CLOCK_RECORD(.device = d->device, .translated = translated[0], .translated_later = translated[1]));
}

// Readers extrapolate from the newest reading. That is exact enough over half of
// the time that the readings so far span, and a poll follows within a second.
// A ring may have dropped the readings of earlier periods.
static bool needs_reading(struct ompt_device *d) {
  uint64_t last = d->last_reading;
  return !last || d->reading_period != ring_present_period() || journal_now() - last > (last - d->started) / 2;
}

static void on_buffer_request(int device, void **buffer, size_t *bytes) {
  int saved_errno = errno;
  struct buffer *b = malloc(sizeof *b);
  *buffer = b;
  *bytes = b ? BUFFER_BYTES : 0;
  if (b) b->completed = false;
  if (b && frees_early(device)) {
    buffers_out++;
    buffers_untouched++;
  }
  errno = saved_errno;
}

static void record_operation(int device, const device_record *r) {
  bool kernel = is_kernel_record(r->type);
  if (!kernel && !is_data_op_record(r->type)) return;
  uint64_t id = kernel ? r->kernel.host_op_id : r->data_op.host_op_id;
  struct thread *t = id == SKIPPED ? NULL : thread_for(false);
  if (t)
    record(t, INSTANT,
           DEVICE_OP_RECORD(.id = id, .start = r->time,
                            .end = kernel ? r->kernel.end_time : r->data_op.end_time,
                            .optype = kernel ? 0 : r->data_op.optype,
                            .teams = kernel ? r->kernel.granted_teams : 0, .device = device));
}

// A buffer may be completed in several parts. Only the call that has owned set,
// which may bring no records, hands it back to be freed.
static void on_buffer_complete(int device, void *buffer, size_t bytes, uint64_t cursor, int owned) {
  struct ompt_device *d = device_tracing_state(device, &ompt_source);
  if (bytes && d) {
    if (needs_reading(d)) calibrate(d);
    for (const device_record *r; (r = d->call.get_record_ompt(buffer, cursor));) {
      record_operation(device, r);
      if (!d->call.advance_buffer_cursor(d->handle, buffer, bytes, cursor, &cursor)) break;
    }
  }
  if (buffer && frees_early(device)) {
    buffers_untouched -= !((struct buffer *)buffer)->completed;
    ((struct buffer *)buffer)->completed = true;
    buffers_out -= owned != 0;
  }
  if (owned) free(buffer);
}

static bool start(void *state) {
  struct ompt_device *d = state;
  static const unsigned types[] = DEVICE_RECORD_TYPES;
  for (size_t i = 0; i < COUNT(types) && d->call.set_trace_ompt; i++)
    d->call.set_trace_ompt(d->handle, 1, types[i]);
  return d->call.start_trace(d->handle, on_buffer_request, on_buffer_complete);
}

static void first_reading(void *state) {
  struct ompt_device *d = state;
  if (d->call.get_device_time) calibrate(d);
}

static void poll(void *state) { calibrate(state); }

static void stop(void *state) {
  struct ompt_device *d = state;
  if (d->call.stop_trace && !d->stopped) d->call.stop_trace(d->handle);
  d->stopped = true;
}

// Where a runtime has no flush, only the stop delivers its last records.
static void flush(void *state, bool final) {
  struct ompt_device *d = state;
  if (d->call.flush_trace)
    d->call.flush_trace(d->handle);
  else if (final)
    stop(d);
}

static const struct device_source ompt_source = {
    .poll_interval = SECOND,
    .start = start,
    .first_reading = first_reading,
    .poll = poll,
    .flush = flush,
    .stop = stop,
};

bool device_ompt_start(int device, const char *type, void *handle, lookup_fn lookup) {
  tracing_interface call;
#define LOOK_UP(name) (call.name = (__typeof__(call.name))lookup("ompt_" #name))
  if (!LOOK_UP(start_trace) || !LOOK_UP(get_record_ompt) || !LOOK_UP(advance_buffer_cursor)) return false;
  // Tracing can do without the rest.
  LOOK_UP(set_trace_ompt);
  LOOK_UP(flush_trace);
  LOOK_UP(stop_trace);
  LOOK_UP(get_device_time);
  LOOK_UP(translate_time);
  struct ompt_device *d = malloc(sizeof *d);
  if (!d) return false;
  *d = (struct ompt_device){.device = device, .handle = handle, .call = call, .started = journal_now(),
                            .frees_early = may_free_tracing_before_finalize(type)};
  return device_tracing_start(device, &ompt_source, d);
}

// Outside the exit nothing has been flushed yet, and an older ROCm still needs that.
// A newer one shows itself by having completed even its part-filled buffers.
void device_ompt_before_finalize(int device, bool offloaded) {
  bool all_delivered = buffers_out ? !buffers_untouched : !offloaded;
  if (all_delivered && frees_early(device)) device_tracing_abandon(device);
}

// The exit has flushed already, and a newer ROCm has since delivered the destructors' records.
void device_ompt_before_teardown(void) {
  for (int device = 0; device < MAX_DEVICES; device++)
    if (frees_early(device)) device_tracing_abandon(device);
}
