// Prints the nanoseconds that a tiny region takes.
#include <omp.h>
#include <stdio.h>

int main(void) {
  enum { REGIONS = 20000 };
  double a[16] = {0}, start = 0;
  for (int i = -100; i < REGIONS; i++) {
    if (i == 0) start = omp_get_wtime();
#pragma omp target map(tofrom: a)
    a[0]++;
  }
  printf("%.0f\n", (omp_get_wtime() - start) / REGIONS * 1e9);
}
