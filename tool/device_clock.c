// Reads a device's clock and the journal's at one moment.
#include "device.h"
#include "journal_writer.h"

enum { ATTEMPTS = 5, QUICK_ENOUGH = 500 }; // nanoseconds

// A ring drops old readings, and those that are left may be too close together to give the clock's
// rate. So the first is kept for good, and another each time that the run has become twice as long.
static bool is_to_be_kept(int device, uint64_t time) {
  static uint64_t last_kept[MAX_DEVICES + DRIVER_HSA]; // a driver's clock has minus its number
  uint64_t *last = &last_kept[device + DRIVER_HSA];
  if (!ring_present_period() || time < 2 * __atomic_load_n(last, __ATOMIC_RELAXED)) return false;
  __atomic_store_n(last, time, __ATOMIC_RELAXED); // orders no other memory
  return true;
}

void device_clock_record(int device, uint64_t (*read)(void *), void *argument) {
  uint64_t best = UINT64_MAX, device_time = 0, time = 0;
  for (int attempt = 0; attempt < ATTEMPTS && best > QUICK_ENOUGH; attempt++) {
    uint64_t before = journal_now();
    uint64_t reading = read(argument);
    uint64_t took = journal_now() - before;
    if (took >= best) continue;
    best = took;
    device_time = reading;
    time = before + took / 2;
  }
  struct thread *t = thread_for(false);
  if (t && is_to_be_kept(device, time))
    process_record(INSTANT, CLOCK_RECORD(.device = device, .device_time = device_time, .time = time));
  else if (t)
    record(t, INSTANT, CLOCK_RECORD(.device = device, .device_time = device_time, .time = time));
}
