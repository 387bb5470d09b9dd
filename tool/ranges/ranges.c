// libomptel-ranges.so, which `omptel run --ranges` preloads. ROCTx has no way to
// add a tool, so this stands before its functions: it calls the real ones, returns
// their results, and tells libomptel.so. It also takes the ranges of
// omp_control_tool that libomp refuses because it has not initialized yet.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../interpose/original.h"
#include "../range_shim.h"

// The library beside this one is opened at the first range, so that other processes are spared it.
static const struct range_functions *tool(void) {
  static const struct range_functions *functions;
  static bool missing; // a flag that orders no other memory
  const struct range_functions *found = __atomic_load_n(&functions, __ATOMIC_ACQUIRE);
  if (found || __atomic_load_n(&missing, __ATOMIC_RELAXED)) return found;
  int saved_errno = errno;
  char own[PATH_MAX], path[PATH_MAX]; // the name that it was preloaded by is a link in another folder
  Dl_info self;
  const char *slash = dladdr(&functions, &self) && realpath(self.dli_fname, own) ? strrchr(own, '/') : NULL;
  snprintf(path, sizeof path, "%.*slibomptel.so", slash ? (int)(slash + 1 - own) : 0, slash ? own : "");
  void *library = dlopen(path, RTLD_NOW);
  if (library) found = dlsym(library, "omptel_ranges");
  if (found)
    __atomic_store_n(&functions, found, __ATOMIC_RELEASE); // pairs with the load above
  else if (!__atomic_exchange_n(&missing, true, __ATOMIC_RELAXED))
    dprintf(2, "omptel: not recording ranges: %s\n", dlerror());
  errno = saved_errno;
  return found;
}

#define REAL(name)              \
  static struct original cache; \
  __typeof__(&name) real = original(&cache, #name)

int roctxRangePushA(const char *name) {
  REAL(roctxRangePushA);
  int depth = tool() ? tool()->push(name) : -1;
  return real ? real(name) : depth;
}

int roctxRangePop(void) {
  REAL(roctxRangePop);
  int depth = tool() ? tool()->pop() : -1;
  return real ? real() : depth;
}

// The tool's ids of the started ranges, by ROCTx's. A key is that id plus 1, and 0 in a free place.
enum { PLACES = 1 << 15, ATTEMPTS = 64 };
static struct started {
  uint64_t key, id;
} started[PLACES];

// Finds the place of a key that holds `from`, and stores `to` there.
static struct started *exchange(uint64_t key, uint64_t from, uint64_t to) {
  for (uint64_t i = 0; i < ATTEMPTS; i++) {
    struct started *place = &started[((key * UINT64_C(0x9e3779b97f4a7c15) >> 32) + i) % PLACES];
    uint64_t expected = from;
    // Pairs with the store that frees a place, in roctxRangeStop.
    if (__atomic_compare_exchange_n(&place->key, &expected, to, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      return place;
  }
  return NULL;
}

uint64_t roctxRangeStartA(const char *name) {
  REAL(roctxRangeStartA);
  if (!real) return tool() ? tool()->start(name) : 0;
  uint64_t id = real(name);
  struct started *place = tool() ? exchange(id + 1, 0, id + 1) : NULL;
  if (place) place->id = tool()->start(name);
  return id;
}

void roctxRangeStop(uint64_t id) {
  REAL(roctxRangeStop);
  if (real) {
    real(id);
    struct started *place = id + 1 ? exchange(id + 1, id + 1, id + 1) : NULL;
    id = place ? place->id : 0; // which the tool counts as an end without a range
    if (place) __atomic_store_n(&place->key, 0, __ATOMIC_RELEASE); // pairs with exchange()
  }
  if (tool()) tool()->stop(id);
}

int omp_control_tool(int command, int modifier, void *argument) {
  enum { NO_TOOL = -2 };
  REAL(omp_control_tool);
  int answer = real ? real(command, modifier, argument) : NO_TOOL;
  bool of_range = command == CONTROL_RANGE_BEGIN || command == CONTROL_RANGE_END;
  return answer == NO_TOOL && of_range && tool() ? tool()->control((uint64_t)command, argument) : answer;
}
