// The callback of omp_control_tool, by which a program pauses and flushes the recording, and names ranges.
#include "device.h"
#include "ompt_callbacks.h"

bool pause_seen;

// Tells a new journal that it begins during a pause.
void control_record_pause_locked(void) {
  if (is_paused())
    process_record_locked(INSTANT, CONTROL_RECORD(.command = OMPT_CONTROL_PAUSE), NULL, 0);
}

// A ring keeps the process's own records for good, so a program that pauses in each step would fill it
// with those. There only the first pause is the process's, which tells readers that the run had pauses.
static void record_command(uint64_t command, bool is_first_pause) {
  struct thread *t = ring_present_period() && !is_first_pause ? thread_for(false) : NULL;
  if (t)
    record(t, INSTANT, CONTROL_RECORD(.command = command));
  else
    process_record(INSTANT, CONTROL_RECORD(.command = command));
}

int on_control(uint64_t command, uint64_t modifier UNUSED, void *argument,
               const void *code UNUSED) {
  static bool ended; // for good; a flag that orders no other memory
  if (command == CONTROL_RANGE_BEGIN || command == CONTROL_RANGE_END) return range_control(command, argument);
  if (command < OMPT_CONTROL_START || command > OMPT_CONTROL_END ||
      __atomic_load_n(&ended, __ATOMIC_RELAXED))
    return OMPT_CONTROL_IGNORED;
  if (command == OMPT_CONTROL_END) __atomic_store_n(&ended, true, __ATOMIC_RELAXED);
  bool pauses = command == OMPT_CONTROL_PAUSE || command == OMPT_CONTROL_END;
  bool is_first_pause = pauses && !__atomic_exchange_n(&pause_seen, true, __ATOMIC_RELAXED);
  if (command != OMPT_CONTROL_FLUSH)
    __atomic_store_n(&paused, command != OMPT_CONTROL_START, __ATOMIC_RELAXED);
  record_command(command, is_first_pause);
  if (command == OMPT_CONTROL_START) ranges_catch_up();
  if (command == OMPT_CONTROL_FLUSH) device_tracing_flush();
  if (command == OMPT_CONTROL_END) device_tracing_stop_all();
  if (command >= OMPT_CONTROL_FLUSH) recorder_flush();
  return OMPT_CONTROL_SUCCESS;
}
