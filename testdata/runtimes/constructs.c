// Every construct and memory routine. Each SITE comment says what the next line of code implies; see harness.Sites.
// With -DFALLBACK one kernel runs on the host.
#include <omp.h>
#include <stdio.h>

#ifdef FALLBACK
#define CLAUSE if (steps > 9)
#else
#define CLAUSE
#endif

#define APART __attribute__((noinline)) static
enum { N = 500 };
static double u[N], v[N], w[N];

#pragma omp declare target
double gain[16];
#pragma omp end declare target

APART void repeated(int steps) {
  for (int step = 0; step < steps; step++) {
    // SITE target in repeated < main: 5 times, kernels 5, to 5/20000, from 5/20000, allocs 5, frees 5
#pragma omp target map(tofrom : u) CLAUSE
    for (int i = 0; i < N; i++) u[i] += gain[0];
  }
  // SITE target in repeated < main: 1 times, kernels 1, to 1/4000, allocs 1, frees 1
#pragma omp target map(to : v)
  v[0]++;
}

static inline __attribute__((always_inline)) void inlined(void) {
  // SITE target in inlined < resident < main: 3 times, kernels 3
#pragma omp target
  for (int i = 0; i < N; i++) v[i] += 1;
}

APART void resident(void) {
  // SITE enter_data in resident < main: 1 times, to 1/4000, allocs 1
  // SITE exit_data in resident < main: 1 times, frees 1
#pragma omp target data map(to : v)
  {
    for (int k = 0; k < 3; k++) inlined();
    // SITE update in resident < main: 1 times, from 1/1600
#pragma omp target update from(v[0 : 200])
    // SITE update in resident < main: 1 times, to 1/800
#pragma omp target update to(v[0 : 100])
  }
  // SITE update in resident < main: 1 times, to 1/128
#pragma omp target update to(gain)
  __asm__ volatile(""); // here and below, so that the last call is no tail call
}

APART void deferred(void) {
  // SITE target in deferred < main: 1 times, nowait, kernels 1, from 1/4000, allocs 1, frees 1
#pragma omp target map(from : w) nowait depend(out : w)
  for (int i = 0; i < N; i++) w[i] = 2;
  // SITE target in deferred < main: 1 times, nowait, kernels 1, to 1/4000, from 1/4000, allocs 1, frees 1
#pragma omp target map(tofrom : w) nowait depend(inout : w)
  for (int i = 0; i < N; i++) w[i] += 2;
#pragma omp taskwait
  __asm__ volatile("");
}

APART void routines(void) {
  int host = omp_get_initial_device();
  // SITE alloc in routines < main: 1 times, allocs 1
  double *on_device = omp_target_alloc(2000, 0);
  // SITE copy in routines < main: 1 times, to 1/2000
  omp_target_memcpy(on_device, u, 2000, 0, 0, 0, host);
  // SITE target in routines < main: 1 times, kernels 1
#pragma omp target is_device_ptr(on_device)
  on_device[0] = 7;
  // SITE copy in routines < main: 1 times, from 1/1000
  omp_target_memcpy(u, on_device, 1000, 0, 0, host, 0);
  // SITE free in routines < main: 1 times, frees 1
  omp_target_free(on_device, 0);
  __asm__ volatile("");
}

APART void threads(void) {
#pragma omp parallel for num_threads(4)
  for (int t = 0; t < 8; t++) {
    int own[100] = {0};
    // SITE target in threads < threads < main: 8 times, kernels 8, to 8/3200, from 8/3200, allocs 8, frees 8
#pragma omp target map(tofrom : own)
    own[0] = 1;
  }
  __asm__ volatile("");
}

int main(int argc, char **argv) {
  repeated(4 + argc);
  resident();
  deferred();
  routines();
  threads();
  printf("%s ended\n", argv[0]); // into a pipe, so this is lost if the exit fails
}
