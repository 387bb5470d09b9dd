// The libraries that the compiler registers with libomptarget, for the wrappers in names.c.
#ifndef OMPTEL_NAMES_GLOBALS_H
#define OMPTEL_NAMES_GLOBALS_H

#include "../names_shim.h"

struct image {
  const char *start, *end, *entries, *entries_end;
};

struct library {
  int32_t image_count;
  const struct image *images;
  const char *entries, *entries_end;
};

#pragma GCC visibility push(hidden)
// globals.c
void note_library(const struct library *library, bool loaded);
void note_requirements(uint64_t flags);
// restart.c. It returns unless the process is to be observed, and can be.
void restart_observed(const struct library *library, const void *caller);
#pragma GCC visibility pop

#endif
