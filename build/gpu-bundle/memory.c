// The memory routines of test/lit/constructs/memory.c that one device is enough for.
#include <omp.h>

int main(void) {
  double a[512] = {7}, b[512] = {0};
  int host = omp_get_initial_device();
  double *p = omp_target_alloc(sizeof a, 0);
  omp_target_memcpy(p, a, sizeof a, 0, 0, 0, host);
#pragma omp target is_device_ptr(p)
  p[0]++;
  omp_target_memcpy_async(b, p, sizeof b, 0, 0, host, 0, 0, 0);
#pragma omp taskwait
  omp_target_free(p, 0);
  return b[0] != 8;
}
