// loop REGIONS: prints the nanoseconds that a tiny region takes.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  int regions = atoi(argv[1]), warm_up = regions / 10 + 1;
  double a[16] = {0}, start = 0;
  for (int i = -warm_up; i < regions; i++) {
    if (i == 0) start = omp_get_wtime();
#pragma omp target map(tofrom: a)
    a[0]++;
  }
  printf("%.0f\n", (omp_get_wtime() - start) / regions * 1e9);
  return a[0] != warm_up + regions;
}
