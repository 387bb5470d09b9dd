// The ranges of ROCTx and of omp_control_tool.
#include "range.h"

int range_control(uint64_t command, const char *name) {
  int depth = command == CONTROL_RANGE_END ? range_pop(DOMAIN_CONTROL)
                                           : range_push((struct range_label){.name = name, .domain = DOMAIN_CONTROL});
  return depth < 0 ? OMPT_CONTROL_IGNORED : OMPT_CONTROL_SUCCESS;
}

static int push(const char *name) { return range_push((struct range_label){.name = name, .domain = DOMAIN_ROCTX}); }
static int pop(void) { return range_pop(DOMAIN_ROCTX); }
static uint64_t start(const char *name) { return range_start((struct range_label){.name = name}); }

__attribute__((visibility("default"))) const struct range_functions omptel_ranges = {push, pop, start, range_end,
                                                                                     range_control};
