// Device tracing: the devices' own times of kernels and copies. It is all C,
// because it needs the driver's descriptors, which Go's threads lack.
#ifndef OMPTEL_DEVICE_H
#define OMPTEL_DEVICE_H

#include "base.h"
#include "ompt_spec.h"

#pragma GCC visibility push(hidden)

enum { MAX_DEVICES = 256 };

// A way to get devices' times. A source writes its DEVICE_OP, CLOCK and DELIVERED
// records itself, from any thread. Each function gets the state given to device_tracing_start.
struct device_source {
  int driver; // a DRIVER_ value of journal_records.h
  uint64_t poll_interval;

  // Optional. These two run on the thread that initializes the device. start returns
  // whether records will come. first_reading writes the first CLOCK record, and runs
  // after the TRACING record, because readers ignore a reading that precedes that.
  bool (*start)(void *state);
  void (*first_reading)(void *state);

  // These run on a thread of the library's own, so they may block. poll is called
  // at intervals until the exit begins. A final flush may be the last call.
  void (*poll)(void *state);
  void (*flush)(void *state, bool final);
  void (*stop)(void *state); // optional; follows a final flush
};

// device_tracing.c. A device is a number below MAX_DEVICES, and devices that are given
// one state share a thread. The state must never be freed, because a thread that is
// stuck in a flush may still return to it. No call waits for more than two seconds.
bool device_tracing_start(int device, const struct device_source *source, void *state);
void device_tracing_flush(void);
void device_tracing_flush_for_exit(void); // after this, only a stop calls the sources
void device_tracing_stop(int device);     // the device is being finalized
void device_tracing_stop_all(void);
void device_tracing_abandon(int device); // its source is called no more, not even to stop
void device_tracing_after_fork(void);

// For a source's callbacks: its state for a device, or NULL if it does not trace
// that device or the device has been finalized.
void *device_tracing_state(int device, const struct device_source *source);

// For a driver's source. The first gives the calling thread, if that is inside a recorded launch of a
// kernel, or else of a copy or a memset. So it passes over the program's own calls, those of a pause, and
// the copy that LLVM makes inside the launch of a reduction. The second ties a call to that operation.
struct thread *device_launching_thread(bool kernel);
void device_record_call(struct thread *t, uint64_t call);

// device_clock.c: writes a CLOCK record, from the quickest of a few readings.
void device_clock_record(int device, uint64_t (*read)(void *), void *argument);

// device_ompt.c: traces a device by OMPT. Returns false if the runtime does not offer that.
bool device_ompt_start(int device, const char *type, void *handle, lookup_fn lookup);
// These abandon the devices that may no longer be safe to call.
void device_ompt_before_finalize(int device, bool offloaded);
void device_ompt_before_teardown(void);

// device_cupti.c: traces an NVIDIA device by CUPTI, or records why not.
void device_cupti_start(int device);
void device_cupti_record_locked(void); // tells a forked child's journal
void device_cupti_after_fork(void);

// device_hsa.c: the same for an AMD device, by the HSA runtime's profiling.
void device_hsa_start(int device);
void device_hsa_record_locked(void);
void device_hsa_after_fork(void);

#pragma GCC visibility pop

#endif
