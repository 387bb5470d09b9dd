// Keeps 8,000 bytes on device 0 throughout. For each number on stdin it runs that many
// steps, of two kernels and a copy of 80 bytes each way, and then prints "done".
#include <omp.h>
#include <stdio.h>

static double kept[1000];

int main(void) {
  int host = omp_get_initial_device();
  double small[10] = {0};
  void *here = omp_target_alloc(sizeof small, 0), *there = omp_target_alloc(sizeof small, 1);
  omp_target_memcpy(here, small, sizeof small, 0, 0, 0, host);
  omp_target_memcpy(there, here, sizeof small, 0, 0, 1, 0);
  omp_target_free(here, 0);
  omp_target_free(there, 1);
#pragma omp target data map(to: kept)
  for (int steps; scanf("%d", &steps) == 1;) {
    for (int i = 0; i < steps; i++) {
#pragma omp target nowait
      kept[0]++;
#pragma omp taskwait
#pragma omp target device(1) map(tofrom: small)
      small[0]++;
    }
    puts("done");
    fflush(stdout);
  }
}
