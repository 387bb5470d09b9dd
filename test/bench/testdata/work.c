// work loop|global|heap|nowait N [THREADS]: runs N regions of a workload, shared among the threads.
// work kernels N: runs N kernels of 100 µs.
// work tasks N: runs N tasks on the host.
// Those print the nanoseconds that the work took.
// work clock N: prints the wall clock before, inside and after each of N regions, 50 ms apart.
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "workloads.h"

static long now(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

static void kernels(long n) {
  double a[16] = {0};
  for (long i = 0; i < n; i++) {
#pragma omp target map(tofrom: a)
    for (long end = now(CLOCK_MONOTONIC) + 100000; now(CLOCK_MONOTONIC) < end;) a[0]++;
  }
}

static void tasks(long n) {
  for (long i = 0; i < n; i++) {
#pragma omp task
    omp_get_thread_num();
  }
}

static void read_clocks(long n) {
  for (; n--; usleep(50000)) {
    long before = now(CLOCK_REALTIME), inside;
#pragma omp target map(from: inside)
    inside = now(CLOCK_REALTIME);
    printf("%ld %ld %ld\n", before, inside, now(CLOCK_REALTIME));
  }
}

int main(int argc, char **argv) {
  const char *name = argc > 2 ? argv[1] : "";
  long n = argc > 2 ? atol(argv[2]) : 0, threads = argc > 3 ? atol(argv[3]) : 1;
  if (!strcmp(name, "clock")) return read_clocks(n), 0;
  workload *run = !strcmp(name, "kernels") ? kernels : !strcmp(name, "tasks") ? tasks : workload_named(name);
  if (!run || threads < 1 || threads > MOST_THREADS) {
    fprintf(stderr, "usage: work loop|global|heap|nowait|kernels|tasks|clock N [THREADS, at most %d]\n", MOST_THREADS);
    return 2;
  }
  if (run != tasks) run(1); // loads the image
  long start = now(CLOCK_MONOTONIC);
#pragma omp parallel num_threads(threads)
  run(n / threads);
  printf("%ld\n", now(CLOCK_MONOTONIC) - start);
}
