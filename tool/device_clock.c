// Reads a device's clock and the journal's at one moment.
#include "device.h"
#include "journal_writer.h"

enum { ATTEMPTS = 5, QUICK_ENOUGH = 500 }; // nanoseconds

void device_clock_record(int device, uint64_t (*read)(void *), void *argument) {
  uint64_t best = UINT64_MAX, device_time = 0, time = 0;
  for (int attempt = 0; attempt < ATTEMPTS && best > QUICK_ENOUGH; attempt++) {
    uint64_t before = journal_now(), reading = read(argument);
    uint64_t took = journal_now() - before;
    if (took >= best) continue;
    best = took;
    device_time = reading;
    time = before + took / 2;
  }
  struct thread *t = thread_for(false);
  if (t) record(t, INSTANT, CLOCK_RECORD(.device = device, .device_time = device_time, .time = time));
}
