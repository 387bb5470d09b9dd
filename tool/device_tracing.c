// Runs the device sources. Each has a thread that calls it, because a flush can
// deadlock, and the program must not wait for that beyond a deadline.
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "guard.h"
#include "journal_writer.h"
#include "message.h"
#include "own_thread.h"
#include "settings.h"

// What a tracer's thread can be asked to do, as bits.
enum { FLUSH = 1, FINAL_FLUSH = 2, END_POLLING = 4, STOP = 8 };

// Never freed: a thread that is stuck in the source may still return to one.
// All that changes is atomic and sequentially consistent, since none of it is on the event path.
struct tracer {
  const struct device_source *source;
  void *state;
  sem_t wake;
  _Atomic unsigned wanted;
  _Atomic uint64_t asked, done; // counts of requests; done is UINT64_MAX once the thread has ended
  _Atomic uint64_t overdue;     // the last request that was not done in time
  _Atomic bool finalized;       // the source must no longer call the device
};

static struct {
  struct tracer *_Atomic tracer; // until the device is finalized
  _Atomic bool traced;           // between its two TRACING records
} devices[MAX_DEVICES];

static struct tracer *tracer_of(int device) { return devices[device].traced ? devices[device].tracer : NULL; }

void *device_tracing_state(int device, const struct device_source *source) {
  struct tracer *d = device >= 0 && device < MAX_DEVICES ? devices[device].tracer : NULL;
  return d && d->source == source ? d->state : NULL;
}

struct thread *device_launching_thread(bool kernel) {
  struct thread *t = this_thread;
  return t && t->launch.id && kernel == (t->launch.optype == 0) ? thread_for(false) : NULL;
}

void device_record_call(struct thread *t, uint64_t call) {
  record(t, INSTANT, DRIVER_CALL_RECORD(.id = call, .operation = t->launch.id));
  if (t->launch.has_no_end) t->launch.id = 0;
}

static void *serve(void *tracer) {
  struct tracer *d = tracer;
  for (bool polling = true;;) {
    struct timespec deadline = deadline_in(d->source->poll_interval);
    bool woken = !sem_timedwait(&d->wake, &deadline);
    uint64_t asked = d->asked;
    unsigned wanted = atomic_exchange(&d->wanted, 0);
    if (d->finalized) break;
    if (wanted & END_POLLING) polling = false;
    if (wanted & (FLUSH | FINAL_FLUSH))
      d->source->flush(d->state, wanted & FINAL_FLUSH);
    else if (polling && !woken && !wanted)
      d->source->poll(d->state);
    if (wanted & STOP) {
      if (d->source->stop && !d->finalized) d->source->stop(d->state);
      break;
    }
    d->done = asked;
  }
  d->done = UINT64_MAX;
  return NULL;
}

// The tracer that has this state for another device, or NULL.
static struct tracer *shared_tracer(int device, void *state) {
  for (int other = 0; other < MAX_DEVICES; other++) {
    struct tracer *d = other == device ? NULL : tracer_of(other);
    if (d && d->state == state) return d;
  }
  return NULL;
}

bool device_tracing_start(int device, const struct device_source *source, void *state) {
  struct tracer *shared = shared_tracer(device, state);
  struct tracer *d = shared ? shared : calloc(1, sizeof *d);
  if (!d) return false;
  if (!shared) {
    d->source = source;
    d->state = state;
    sem_init(&d->wake, 0, 0);
  }
  devices[device].tracer = d; // first, because the source's callbacks may run at once
  if (source->start && !source->start(state)) return false;
  process_record(OMPT_BEGIN, TRACING_RECORD(.device = device, .driver = source->driver));
  if (source->first_reading) source->first_reading(state);
  if (!shared && !own_thread_start(serve, d)) d->done = UINT64_MAX;
  devices[device].traced = true;
  return true;
}

static uint64_t deadline_from_now(void) {
  return journal_now() + (settings.flush_timeout < 2 * SECOND ? settings.flush_timeout : 2 * SECOND);
}

// Has the tracers of the devices from first to last do something, side by side.
// One that is still stuck in an earlier request is not waited for again.
static void request(int first, int last, unsigned wanted, uint64_t deadline) {
  struct guard g;
  guard_enter(&g, NULL);
  for (int device = first; device <= last; device++) {
    struct tracer *d = tracer_of(device);
    if (!d) continue;
    d->wanted |= wanted;
    d->asked++;
    sem_post(&d->wake);
  }
  for (int device = first; device <= last; device++) {
    struct tracer *d = tracer_of(device);
    if (!d || d->done < d->overdue) continue;
    uint64_t asked = d->asked;
    while (d->done < asked && journal_now() < deadline) usleep(100);
    if (d->done >= asked) continue;
    d->overdue = asked;
    message(LOG_WARN, "device %d did not finish flushing; its last operations have only launch times", device);
  }
  guard_leave(&g);
}

static void record_end(int device) {
  if (atomic_exchange(&devices[device].traced, false)) process_record(OMPT_END, TRACING_RECORD(.device = device));
}

void device_tracing_flush(void) { request(0, MAX_DEVICES - 1, FLUSH, deadline_from_now()); }

void device_tracing_flush_for_exit(void) {
  request(0, MAX_DEVICES - 1, FINAL_FLUSH | END_POLLING, deadline_from_now());
}

void device_tracing_stop(int device) {
  struct tracer *d = devices[device].tracer;
  if (!d) return;
  bool last = !shared_tracer(device, d->state);
  request(device, device, FINAL_FLUSH | (last ? STOP : 0), deadline_from_now());
  record_end(device);
  if (last) d->finalized = true;
  devices[device].tracer = NULL;
}

// In some versions of ROCm, stopping one device ends the delivery for all. So all are flushed first.
void device_tracing_stop_all(void) {
  uint64_t deadline = deadline_from_now();
  request(0, MAX_DEVICES - 1, FINAL_FLUSH | END_POLLING, deadline);
  request(0, MAX_DEVICES - 1, STOP, deadline + 100 * MILLISECOND);
  for (int device = 0; device < MAX_DEVICES; device++) record_end(device);
}

void device_tracing_abandon(int device) {
  struct tracer *d = devices[device].tracer;
  if (d) d->finalized = true;
}

void device_tracing_after_fork(void) { memset(devices, 0, sizeof devices); }
