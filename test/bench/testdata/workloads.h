// The workloads of work.c and paired.c. Each offloads n tiny regions, and several threads may run it at once.
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 8, ELEMENTS = 1 << 16, LONGEST_SLICE = 64, PRAGMAS = 48, CHAINS = 4, TASKS_IN_FLIGHT = 100 };

// One pragma, with the same address and size each time. Not inlined, so that it is one site.
__attribute__((noinline)) static void loop(long n) {
  double a[16] = {0};
  for (long i = 0; i < n; i++) {
#pragma omp target map(tofrom: a)
    a[0]++;
  }
}

// Each thread has a sequence of its own, which is the same in every run.
static uint32_t next_random(void) {
  static _Thread_local uint64_t state;
  if (!state) state = omp_get_thread_num() + 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

#define PRAGMA(name)                                        \
  static void name(double *slice, int length) {             \
    _Pragma("omp target map(tofrom: slice[0:length])") slice[0]++; \
  }
#define NAME(name) name,
#define EIGHT(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7)
#define ALL(each) \
  EIGHT(each, pragma0) EIGHT(each, pragma1) EIGHT(each, pragma2) EIGHT(each, pragma3) EIGHT(each, pragma4) EIGHT(each, pragma5)
ALL(PRAGMA)
static void (*const pragmas[PRAGMAS])(double *, int) = {ALL(NAME)};

// The pragma, the slice's start and its length are drawn anew for each region.
static void random_slices(double *array, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t pragma = next_random() % PRAGMAS, start = next_random() % (ELEMENTS - LONGEST_SLICE);
    pragmas[pragma](array + start, 1 + next_random() % LONGEST_SLICE);
  }
}

static double global_array[MOST_THREADS][ELEMENTS];

static void global(long n) { random_slices(global_array[omp_get_thread_num()], n); }

static void heap(long n) {
  static _Thread_local double *array;
  if (!array && !(array = calloc(ELEMENTS, sizeof *array))) abort();
  random_slices(array, n);
}

// Each region depends on the one before it in its chain.
__attribute__((noinline)) static void nowait(long n) {
  double chains[CHAINS][16] = {0};
  for (long i = 0; i < n; i++) {
    double *a = chains[i % CHAINS];
#pragma omp target map(tofrom: a[0:16]) nowait depend(inout: a[0])
    a[0]++;
    if ((i + 1) % TASKS_IN_FLIGHT == 0 || i + 1 == n) {
#pragma omp taskwait
    }
  }
}

typedef void workload(long n);

// Returns NULL if there is none of that name.
static workload *workload_named(const char *name) {
  static const struct {
    const char *name;
    workload *run;
  } all[] = {{"loop", loop}, {"global", global}, {"heap", heap}, {"nowait", nowait}};
  for (unsigned i = 0; i < sizeof all / sizeof *all; i++)
    if (!strcmp(all[i].name, name)) return all[i].run;
  return NULL;
}
