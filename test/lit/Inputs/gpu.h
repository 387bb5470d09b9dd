// A scripted asynchronous device that traces as AMD's runtime does, with its
// buffers and its helper thread. Its clock has an offset, a tick of 10 ns, and a drift.
#include "scripted.h"

// Set these before start_gpu.
extern struct gpu {
  bool emi_records, no_clock, no_translate, no_flush, flush_hangs, no_tracing;
  bool frees_early; // as newer versions of ROCm do: it flushes by itself, and then ends its tracing before the finalize
  const char *type; // gfx90a unless set
} gpu;

// How often the runtime's helper thread has looped with nothing to do, and the tool has read the clock.
extern _Atomic long gpu_spins, gpu_clock_readings;

// Starts the tool, and initializes device 0.
void start_gpu(void);
// The wall clock, which is the one that spans are exported in.
long wall_now(void);
// Queues a record of work between two times of the wall clock. An optype of 0 is a kernel.
void gpu_record(ompt_id_t id, int optype, long start, long end);
// Finalizes the device, and checks that the tool has flushed and stopped it.
void finalize_gpu(void);
