// Shows what the driver does: to a test through the log, and to a mock libcupti through the hooks.
#include "../hooks.h"
#include "mock.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

typeof(mock_on_call) mock_on_call;
typeof(mock_on_work) mock_on_work;

uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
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

struct call call_enter(CUpti_driver_api_trace_cbid id) {
  static _Atomic uint32_t last_correlation;
  struct call call = {id, ++last_correlation};
  if (mock_on_call) mock_on_call(call.id, 0, call.correlation);
  return call;
}

void call_leave(struct call call) {
  if (mock_on_call) mock_on_call(call.id, 1, call.correlation);
}
