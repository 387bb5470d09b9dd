// spin KERNELS MICROSECONDS: runs kernels that each spin for that long, by the device's own clock.
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int kernels = atoi(argv[1]);
  double seconds = atoi(argv[2]) / 1e6;
  for (int i = 0; i < kernels; i++) {
#pragma omp target thread_limit(1)
    {
      double start = omp_get_wtime();
      while (omp_get_wtime() - start < seconds) {}
    }
  }
}
