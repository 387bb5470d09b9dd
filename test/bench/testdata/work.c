// work loop N THREADS | kernels N | tasks N: prints the nanoseconds that the work took.
// work clock N: prints the wall clock before, inside and after each of N regions, 50 ms apart.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long now(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

static void regions(long n, long nanoseconds) {
  double a[16] = {0};
  for (long i = 0; i < n; i++) {
#pragma omp target map(tofrom: a)
    {
      a[0]++;
      if (nanoseconds)
        for (long end = now(CLOCK_MONOTONIC) + nanoseconds; now(CLOCK_MONOTONIC) < end;) continue;
    }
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
  long n = atol(argv[2]), threads = argc > 3 ? atol(argv[3]) : 1;
  if (!strcmp(argv[1], "clock")) return read_clocks(n), 0;
  if (strcmp(argv[1], "tasks")) regions(1, 0); // loads the image
  long start = now(CLOCK_MONOTONIC);
  if (!strcmp(argv[1], "kernels")) regions(n, 100000);
#pragma omp parallel num_threads(threads)
  if (!strcmp(argv[1], "loop")) {
    regions(n / threads, 0);
  } else if (!strcmp(argv[1], "tasks")) {
    for (long i = 0; i < n; i++) {
#pragma omp task
      omp_get_thread_num();
    }
  }
  printf("%ld\n", now(CLOCK_MONOTONIC) - start);
}
