// The data is on the device already, or its loop reads it in its head. MODE 1 takes the paths that omptel does not see.
// REMOVES #pragma omp target update from(u[0:n])
// ADDS #pragma omp target update from(u[0:n])
// ADDS #pragma omp target update from(left[0:n])
// ADDS #pragma omp target data map(tofrom: a[0:n])
// SAYS grown: left as it is, because updates.c:51 may free it or move it
#include <stdio.h>
#include <stdlib.h>

static int n, steps, mode;

static void fetches_too_often(void) {
  long *u = calloc(n, sizeof *u);
#pragma omp target data map(to: u[0:n])
  for (int t = 0; t < 4 * steps; t++) {
#pragma omp target
    for (int i = 0; i < n; i++) u[i] += i;
#pragma omp target update from(u[0:n])
    if (t % 12 == 11 || mode)
      for (int i = 0; i < n; i += 50) printf("%ld\n", u[i]);
  }
}

static void converges(void) {
  long *left = calloc(n, sizeof *left);
  while (left[1] < steps) {
#pragma omp target map(tofrom: left[0:n])
    for (int i = 0; i < n; i++) left[i] += 1;
    if (mode && left[0] == 2) continue;
#pragma omp target map(tofrom: left[0:n])
    for (int i = 2; i < n; i++) left[i] *= 2;
  }
  printf("%ld\n", left[2]);
}

static void queued(void) {
  long *a = calloc(n, sizeof *a);
  for (int t = 0; t < steps; t++) {
#pragma omp target map(tofrom: a[0:n]) depend(inout: a[0]) nowait
    for (int i = 0; i < n; i++) a[i] += t;
  }
#pragma omp taskwait
  printf("%ld\n", a[1]);
}

static void grows(void) {
  long *grown = calloc(n, sizeof *grown);
  for (int t = 0; t < steps; t++) {
#pragma omp target map(tofrom: grown[0:n])
    for (int i = 0; i < n; i++) grown[i] += 1;
    if (mode) grown = realloc(grown, (n + 1000 * t) * sizeof *grown);
  }
  printf("%ld\n", grown[1]);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);
  fetches_too_often(), converges(), queued(), grows();
}
