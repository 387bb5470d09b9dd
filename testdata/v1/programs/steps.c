// Three steps that each map two arrays of 512 bytes, of which one never changes.
// Then a host task, and two nowait regions of which the second waits for the first.
// With an argument, the process is killed inside the last kernel.
#include <signal.h>
#include <stdlib.h>

__attribute__((noinline)) static void step(double *u, const double *weights) {
#pragma omp target map(tofrom: u[0:64]) map(to: weights[0:64])
  u[0] += weights[0];
}

int main(int argc, char **argv) {
  double *u = calloc(64, sizeof *u), *weights = calloc(64, sizeof *u);
  weights[0] = weights[1] = 1;
  for (int i = 0; i < 3; i++) step(u, weights);
#pragma omp parallel num_threads(2)
#pragma omp masked
#pragma omp task
  {
#pragma omp target nowait depend(out: u[0])
    ;
#pragma omp target nowait depend(in: u[0])
    if (argc > 1) raise(SIGKILL);
#pragma omp taskwait
  }
  return u[0] != 3 || !argv[0];
}
