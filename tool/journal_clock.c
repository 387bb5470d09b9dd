// Journal time: nanoseconds of CLOCK_MONOTONIC since the journal began.
//
// Where the processor's counter can be trusted, a thread reads the system
// clock at most every 250 microseconds and extrapolates in between. An error
// therefore cannot accumulate, and readers need no calibration.
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "journal_writer.h"
#include "settings.h"

enum {
  WINDOW = 250000,    // nanoseconds
  BASELINE = 4000000, // least nanoseconds over which the rate is measured
};

uint64_t clock_origin, clock_origin_wall;
static bool use_ticks;
static uint64_t longest_read = 2000; // ticks in about a microsecond; a slower reading was interrupted

static uint64_t read_clock(clockid_t id) {
  struct timespec now;
  clock_gettime(id, &now);
  return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_now(void) { return read_clock(CLOCK_MONOTONIC); }

uint64_t journal_now(void) { return monotonic_now() - clock_origin; }

struct timespec deadline_in(uint64_t nanoseconds) {
  uint64_t when = read_clock(CLOCK_REALTIME) + nanoseconds;
  return (struct timespec){(time_t)(when / SECOND), (long)(when % SECOND)};
}

void clock_set_origin(void) {
  uint64_t best = UINT64_MAX;
  for (int attempt = 0; attempt < 3; attempt++) {
    uint64_t before = monotonic_now();
    uint64_t wall = read_clock(CLOCK_REALTIME);
    uint64_t took = monotonic_now() - before;
    if (took >= best) continue;
    best = took;
    clock_origin = before + took / 2;
    clock_origin_wall = wall;
  }
}

void clock_init(void) {
#if defined __x86_64__
  char source[8] = "";
  int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  use_ticks = settings.cycle_counter && read(fd, source, 4) == 4 && !strcmp(source, "tsc\n");
  close(fd);
#elif defined __aarch64__
  // The architecture promises one steady counter for all cores. It ticks between 25 MHz and 1 GHz.
  uint64_t frequency;
  __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
  longest_read = frequency / 1000000;
  use_ticks = settings.cycle_counter;
#endif
}

uint64_t clock_read(struct clock *c) {
  if (!use_ticks) return c->time = journal_now();
  uint64_t before = clock_ticks();
  c->time = journal_now();
  uint64_t took = clock_ticks() - before;
  c->window = 0;
  if (took > longest_read) return c->time;
  c->ticks = before + took / 2;
  if (c->time - c->anchor_time >= BASELINE || !c->anchor_ticks) {
    c->scale = 0;
    if (c->anchor_ticks && c->ticks > c->anchor_ticks)
      c->scale = (uint64_t)(((unsigned __int128)(c->time - c->anchor_time) << 32) /
                            (c->ticks - c->anchor_ticks));
    c->anchor_ticks = c->ticks;
    c->anchor_time = c->time;
  }
  if (c->scale) c->window = ((uint64_t)WINDOW << 32) / c->scale;
  return c->time;
}
