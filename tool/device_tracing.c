// Runs a device source. Each device has a thread that flushes it, because a
// flush can deadlock, and the program must not wait for that beyond a deadline.
#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "journal_writer.h"
#include "message.h"
#include "own_thread.h"
#include "settings.h"

// Well below the time for which correlate/ waits for a device's record.
#define FLUSH_INTERVAL (200 * MILLISECOND)

// Never freed: a thread that is stuck in the source may still return to one.
struct tracer {
  int device;
  const struct device_source *source;
  void *state;
  sem_t stop, stopped;
  bool stopping;  // whoever sets this in ask_to_stop waits for the thread
  bool finalized; // the source must no longer call the device
};

static struct tracer *tracers[MAX_DEVICES];

// Pairs with the store in device_tracing_start.
static struct tracer *tracer_of(int device) {
  return device >= 0 && device < MAX_DEVICES ? __atomic_load_n(&tracers[device], __ATOMIC_ACQUIRE) : NULL;
}

// Pairs with the store in device_tracing_stop.
static bool is_live(struct tracer *d) { return d && !__atomic_load_n(&d->finalized, __ATOMIC_ACQUIRE); }

void *device_tracing_state(int device, const struct device_source *source) {
  struct tracer *d = tracer_of(device);
  return is_live(d) && d->source == source ? d->state : NULL;
}

static void flush(struct tracer *d) {
  uint64_t until = d->source->flush(d->state);
  struct thread *t = until ? thread_for(false) : NULL;
  if (t) record(t, INSTANT, DELIVERED_RECORD(.device = d->device, .until = until));
}

static void *flush_until_stopped(void *tracer) {
  struct tracer *d = tracer;
  for (bool last = false; !last;) {
    struct timespec deadline = deadline_in(FLUSH_INTERVAL);
    last = !sem_timedwait(&d->stop, &deadline);
    if (is_live(d)) flush(d);
  }
  if (is_live(d)) d->source->stop(d->state);
  sem_post(&d->stopped);
  return NULL;
}

void device_tracing_start(int device, const struct device_source *source, void *state) {
  struct tracer *d = calloc(1, sizeof *d);
  if (!d) return;
  *d = (struct tracer){.device = device, .source = source, .state = state};
  sem_init(&d->stop, 0, 0);
  sem_init(&d->stopped, 0, 0);
  // Pairs with tracer_of. It comes first, because the source's callbacks may run at once.
  __atomic_store_n(&tracers[device], d, __ATOMIC_RELEASE);
  d->stopping = !source->start(state);
  if (d->stopping) return;
  process_record(OMPT_BEGIN, TRACING_RECORD(.device = device));
  if (source->first_reading) source->first_reading(state);
  d->stopping = !own_thread_start(flush_until_stopped, d);
}

static bool ask_to_stop(struct tracer *d) {
  return d && !__atomic_exchange_n(&d->stopping, true, __ATOMIC_ACQ_REL) && !sem_post(&d->stop);
}

static void await_stop(struct tracer *d, const struct timespec *deadline) {
  int saved_errno = errno, late;
  while ((late = sem_timedwait(&d->stopped, deadline)) && errno == EINTR) continue;
  if (late)
    message(LOG_WARN, "device %d did not finish flushing; its last operations have only launch times",
            d->device);
  process_record(OMPT_END, TRACING_RECORD(.device = d->device));
  errno = saved_errno;
}

static struct timespec stop_deadline(void) {
  return deadline_in(settings.flush_timeout < 2 * SECOND ? settings.flush_timeout : 2 * SECOND);
}

void device_tracing_stop(int device) {
  struct tracer *d = tracer_of(device);
  struct timespec deadline = stop_deadline();
  if (ask_to_stop(d)) await_stop(d, &deadline);
  if (d) __atomic_store_n(&d->finalized, true, __ATOMIC_RELEASE); // pairs with is_live
}

void device_tracing_stop_all(void) {
  bool asked[MAX_DEVICES];
  struct timespec deadline = stop_deadline();
  for (int device = 0; device < MAX_DEVICES; device++) asked[device] = ask_to_stop(tracer_of(device));
  for (int device = 0; device < MAX_DEVICES; device++)
    if (asked[device]) await_stop(tracer_of(device), &deadline);
}

void device_tracing_after_fork(void) { memset(tracers, 0, sizeof tracers); }
