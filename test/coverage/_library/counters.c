// With the linker's --wrap, Go's calls of go_request_answer come here. counters.go says why.
#include <stdlib.h>

#include "_cgo_export.h"

void __real_go_request_answer(int outcome) __attribute__((weak));

void __wrap_go_request_answer(int outcome) {
  char *folder = getenv("GOCOVERDIR"); // Go's own environment has none of the GO variables
  if (folder) writeCounters(folder);
  __real_go_request_answer(outcome);
}
