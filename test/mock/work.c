// The time that work takes, and the log that shows it to a test.
#include "common.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

void sleep_until(uint64_t ns) {
  struct timespec until = {ns / 1000000000, ns % 1000000000};
  while (now_ns() < ns && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {}
}

uint64_t copy_duration_ns(size_t bytes) {
  enum { LATENCY_NS = 10000 };
  return LATENCY_NS + bytes * 1000 / settings.mb_per_s;
}

// A line has the time in microseconds, the thread, what happened, and its details.
void log_line(const char *what, const char *format, ...) {
  if (settings.log < 0) return;
  char details[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(details, sizeof details, format, arguments);
  va_end(arguments);
  dprintf(settings.log, "%lu %d %s %s\n", now_ns() / 1000, gettid(), what, details);
}

void log_work(const char *name, int device, int stream, size_t bytes, uint64_t start, uint64_t end) {
  log_line("gpu", "%s device=%d stream=%d bytes=%zu us=%lu start_ns=%lu end_ns=%lu", name, device, stream, bytes,
           (end - start) / 1000, start, end);
}
