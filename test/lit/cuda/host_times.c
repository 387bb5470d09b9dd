// Without the device's own times, the report says what each time is.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t
// RUN: %trace LD_LIBRARY_PATH=%mock OMPTEL_CUPTI=0 MOCK_KERNEL_US=100000 %t
// RUN: %dump | FileCheck %s --check-prefix=SPANS
// RUN: env COLUMNS=400 %report | FileCheck %s
// RUN: %report --format json | site-times 100 | FileCheck %s --check-prefix=SITES
#include <omp.h>

// The copy to the host blocks until the kernel of 100 ms is done, and that is waiting.
// CHECK: copies to device {{.*}} (launch)
// CHECK-NEXT: copies from device 1 {{([1-9][0-9][0-9] ms|[0-9.]+ s)}} (with wait)
// CHECK: kernels waiting
// CHECK: target 1 {{.*}} (launch) {{([1-9][0-9][0-9] ms|[0-9.]+ s)}}
// CHECK: A copy to pageable host memory returns only when
// CHECK: A memory routine waits for its device
int main(void) {
  static double a[512];
  // SPANS: kernel main
  // SPANS-NEXT: copy from device {{.*}} launch_only=true may_include_wait=true
#pragma omp target map(from: a)
  a[0] = 1;

  void *there = omp_target_alloc(sizeof a, 0);
  // SITES: copy line=[[#@LINE+1]] count=1 frees=0: {{less|100 ms or more}} (bound)
  omp_target_memcpy(there, a, sizeof a, 0, 0, 0, omp_get_initial_device());
  omp_target_free(there, 0);
}
