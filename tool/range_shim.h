// What libomptel.so exports, as omptel_ranges, for the preloaded libomptel-ranges.so.
#ifndef OMPTEL_RANGE_SHIM_H
#define OMPTEL_RANGE_SHIM_H

#include <stdint.h>

// OpenMP leaves the commands of omp_control_tool from 64 on to tools.
enum { CONTROL_RANGE_BEGIN = 64, CONTROL_RANGE_END };

struct range_functions {
  int (*push)(const char *name); // these four are ROCTx's
  int (*pop)(void);
  uint64_t (*start)(const char *name);
  void (*stop)(uint64_t id);
  int (*control)(uint64_t command, const char *name); // one of the two commands above
};

#endif
