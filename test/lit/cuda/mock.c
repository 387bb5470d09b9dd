// The other tests' ground: ordinary kernels link for the mock driver, the real CUDA plugin drives it, and omptel hears that.
// REQUIRES: cuda
// RUN: %gpucc -g %s -lm -o %t && rm -f %t.log
// RUN: %trace LD_LIBRARY_PATH=%mock OMPTEL_CUPTI=0 MOCK_TOUCH=1 MOCK_KERNEL_US=70 MOCK_LOG=%t.log %t | FileCheck %s --check-prefix=OUTPUT
// RUN: grep ' gpu ' %t.log | FileCheck %s --check-prefix=DRIVER
// RUN: %dump --events | FileCheck %s --check-prefix=EVENTS
// RUN: %report | FileCheck %s --check-prefix=REPORT
// EVENTS-COUNT-2: sm_90
// REPORT: kernels 2
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  static double a[1000] = {41};
  long total = 0;
  // DRIVER: h2d device=1 {{.*}} bytes=8000 us=18
  // DRIVER-NEXT: kernel device=1 {{.*}} us=70
  // DRIVER-NEXT: d2h device=1 {{.*}} bytes=8000 us=18
#pragma omp target device(1) map(tofrom: a)
  a[0] = -1;
  // The kernel's code does not run: MOCK_TOUCH adds 1.
  // OUTPUT: 2 devices, 42
  printf("%d devices, %g\n", omp_get_num_devices(), a[0]);

  // DRIVER: kernel device=0
#pragma omp target teams distribute reduction(+: total)
  for (size_t i = 0; i < 1000; i++) {
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) reduction(+: total)
      for (long j = 0; j < 10; j++) total += sqrt(a[j]) + exp(a[i]) + omp_get_thread_num();
#pragma omp masked
      usleep(omp_get_team_num());
#pragma omp single
#pragma omp task
      printf("%g\n", omp_get_wtime());
    }
  }
}
