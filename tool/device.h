// Device tracing: the devices' own times of kernels and copies. It is all C,
// because it needs the driver's descriptors, which Go's threads lack.
#ifndef OMPTEL_DEVICE_H
#define OMPTEL_DEVICE_H

#include "base.h"
#include "ompt_spec.h"

#pragma GCC visibility push(hidden)

enum { MAX_DEVICES = 256 };

// A way to get a device's times. A source writes its DEVICE_OP and CLOCK records
// itself, from any thread. Each function gets the state given to device_tracing_start.
struct device_source {
  // Runs on the thread that initializes the device. Returns whether records will come.
  bool (*start)(void *state);

  // Optional: writes the first CLOCK record. It runs right after start and the
  // TRACING record, because readers ignore a clock reading that precedes that record.
  void (*first_reading)(void *state);

  // These two run on a thread of the device's own, so they may block: flush at
  // intervals and once more at the end, and then stop. flush returns the journal
  // time up to which all ended work has been recorded, or 0 if it cannot say.
  uint64_t (*flush)(void *state);
  void (*stop)(void *state);
};

// device_tracing.c. A device is a number below MAX_DEVICES. The state must never
// be freed, because a thread that is stuck in a flush may still return to it.
void device_tracing_start(int device, const struct device_source *source, void *state);
void device_tracing_stop(int device); // the device is being finalized
void device_tracing_stop_all(void);
void device_tracing_after_fork(void);

// For a source's callbacks: its state for a device, or NULL if it does not trace
// that device or the device has been finalized.
void *device_tracing_state(int device, const struct device_source *source);

// device_ompt.c: traces a device by OMPT, if the runtime offers that.
void device_ompt_start(int device, void *handle, lookup_fn lookup);

#pragma GCC visibility pop

#endif
