// What the two files of the CUPTI source share.
#ifndef OMPTEL_DEVICE_CUPTI_H
#define OMPTEL_DEVICE_CUPTI_H

#include <limits.h>

#include "base.h"
#include "cupti_spec.h"

#pragma GCC visibility push(hidden)

// The attempt to use CUPTI. A process makes one.
struct cupti {
  int outcome;         // a CUPTI_ value of journal_records.h; 0 before the attempt
  int version, driver; // CUDA releases, such as 12090; 0 if unknown
  char path[PATH_MAX], error[512];
  nv_interface call;
};

// device_cupti_load.c: finds and opens the library that OMPTEL_CUPTI asks for, and
// returns the outcome so far. With CUPTI_USED, the functions that tracing needs are set.
int cupti_load(struct cupti *c);

#pragma GCC visibility pop

#endif
