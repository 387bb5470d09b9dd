// The values of the OMPTEL_ variables, which docs/configuration.md describes.
#ifndef OMPTEL_SETTINGS_H
#define OMPTEL_SETTINGS_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { MODE_FULL, MODE_RECORD };
enum { WHEN_FULL_STOP, WHEN_FULL_DROP_OLDEST };

// Written only while the tool starts.
extern struct settings {
  const char *output;
  const char *cupti_path;            // NULL to search
  const char *device_tracing_off_by; // the setting that turned it off, or NULL
  uint64_t mode, max_size, when_full, max_spans, flush_timeout;
  uint64_t stacks, host, hash, check, device_tracing, cupti, start_paused, emi, cycle_counter, args;
  bool accesses; // omptel run --accesses has asked for the observer
  bool observed; // and the process runs under it, which takes the place of the check
} settings;

// Reads the environment, and warns of each bad value or unknown name.
void settings_load(void);

#pragma GCC visibility pop

#endif
