// The device source for OMPT's tracing interface, which AMD's runtime has.
#include <errno.h>
#include <stdlib.h>

#include "device.h"
#include "journal_writer.h"
#include "ompt_quirks.h"

enum { BUFFER_BYTES = 256 << 10 };

struct ompt_device {
  int device;
  void *handle;
  tracing_interface call;
};

static const struct device_source ompt_source;

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Records the device's clock and the journal's at one moment. Without
// ompt_get_device_time, it records two results of ompt_translate_time: those are
// too coarse to align the clocks, but they give the rate of the device's.
static void calibrate(struct ompt_device *d) {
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
  if (t)
    record(t, INSTANT,
           CLOCK_RECORD(.device = d->device, .device_time = device_time, .time = time,
                        .translated = translated[0], .translated_later = translated[1]));
}

static void on_buffer_request(int device UNUSED, void **buffer, size_t *bytes) {
  int saved_errno = errno;
  *buffer = malloc(BUFFER_BYTES);
  *bytes = *buffer ? BUFFER_BYTES : 0;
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
    calibrate(d); // so that every record lies before the newest reading
    for (const device_record *r; (r = d->call.get_record_ompt(buffer, cursor));) {
      record_operation(device, r);
      if (!d->call.advance_buffer_cursor(d->handle, buffer, bytes, cursor, &cursor)) break;
    }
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

// OMPT does not say which work a flush has covered.
static uint64_t flush(void *state) {
  struct ompt_device *d = state;
  calibrate(d);
  // The device may have been finalized while its clock was read.
  if (d->call.flush_trace && device_tracing_state(d->device, &ompt_source) == d)
    d->call.flush_trace(d->handle);
  return 0;
}

static void stop(void *state) {
  struct ompt_device *d = state;
  if (d->call.stop_trace) d->call.stop_trace(d->handle);
}

static const struct device_source ompt_source = {start, first_reading, flush, stop};

void device_ompt_start(int device, void *handle, lookup_fn lookup) {
  tracing_interface call;
#define LOOK_UP(name) (call.name = (__typeof__(call.name))lookup("ompt_" #name))
  if (!LOOK_UP(start_trace) || !LOOK_UP(get_record_ompt) || !LOOK_UP(advance_buffer_cursor)) return;
  LOOK_UP(set_trace_ompt), LOOK_UP(flush_trace), LOOK_UP(stop_trace);
  LOOK_UP(get_device_time), LOOK_UP(translate_time);
  struct ompt_device *d = malloc(sizeof *d);
  if (!d) return;
  *d = (struct ompt_device){device, handle, call};
  device_tracing_start(device, &ompt_source, d);
}
