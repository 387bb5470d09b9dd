// The other tests' ground: ordinary kernels link for the mock runtime, the real AMDGPU plugin drives it, and omptel hears that.
// RUN: %amdcc -g %s -lm -o %t && rm -f %t.log
// RUN: %trace LD_LIBRARY_PATH=%hsa OMPTEL_DEVICE_TRACING=0 MOCK_TOUCH=1 MOCK_KERNEL_US=70 MOCK_LOG=%t.log %t | FileCheck %s --check-prefix=OUTPUT
// RUN: grep ' gpu ' %t.log | FileCheck %s --check-prefix=DRIVER
// RUN: %dump --events | FileCheck %s --check-prefix=EVENTS
// RUN: %report | FileCheck %s --check-prefix=REPORT
// EVENTS-COUNT-2: gfx90a
// REPORT: kernels 2
#include <math.h>
#include <omp.h>
#include <stdio.h>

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
#pragma omp parallel for schedule(dynamic) reduction(+: total)
    for (long j = 0; j < 10; j++) total += sqrt(a[j]) + omp_get_thread_num();
  }
}
