// The loop is in a caller, which has other names.
#include <stdio.h>
#include <stdlib.h>

static void smooth(double *u, const double *k, double *tmp, int n) {
#pragma omp target data map(tofrom : u[0:n]) map(to : k[0:n]) map(alloc : tmp[0:n])
  {
#pragma omp target
    for (int i = 0; i < n; i++) tmp[i] = k[i] * u[(i + 1) % n];
#pragma omp target
    for (int i = 0; i < n; i++) u[i] += tmp[i];
  }
}

static const double cond[4096] = {0.5, 0.25};

int main(void) {
  int cells = 4096;
  double *temp = malloc(8 * cells), *scratch = malloc(8 * cells);
  for (int i = 0; i < cells; i++) temp[i] = i;
  for (int t = 0; t < 20; t++) {
    smooth(temp, cond, scratch, cells);
  }
  printf("%g\n", temp[0]);
}
