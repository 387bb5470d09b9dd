// A GPU's data arrives after the copy's callback, and its memory cannot be read.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t && rm -rf %t.trace
// RUN: env LD_LIBRARY_PATH=%mock MOCK_PINNED=1 MOCK_TOUCH=1 MOCK_MB_PER_S=100 omptel run -q --check -o %t.trace %t
// RUN: mistakes %t.trace | FileCheck %s --implicit-check-not=line= --implicit-check-not=warning
#include <omp.h>

enum { N = 1 << 16 };

int main(void) {
  static double a[N], b[N];
#pragma omp target enter data map(to : a)
  for (int i = 0; i < 3; i++) {
#pragma omp target
    a[0]++;
#pragma omp target update from(a)
#pragma omp target nowait depend(inout : a)
    a[0]++;
#pragma omp target update from(a) nowait depend(inout : a)
#pragma omp taskwait
  }
  ((char *)a)[8] = 1;
  // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 a:
#pragma omp target
  a[0]++;
  // CHECK: lost_host_write line=[[@LINE+1]] count=1 bytes=1 a:
#pragma omp target update from(a) nowait
#pragma omp taskwait
  ((char *)a)[16] = ((char *)a)[17] = 1;
  // CHECK: lost_host_write line=[[@LINE+1]] count=1 bytes=2 a:
#pragma omp target exit data map(from : a)

#pragma omp target enter data map(to : b)
  // No kernel is given it here.
#pragma omp target data map(tofrom : b)
  {}
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=524288 b: {{.*}}cannot see whether a kernel wrote there
#pragma omp target data map(tofrom : b)
#pragma omp target
  b[0]++;
#pragma omp target exit data map(delete : b)

#pragma omp target enter data map(to : a)
#pragma omp target
  a[0]++;
  // CHECK: warning: {{.*}}--check left out 1 transfer: it cannot tell when
  omp_target_memcpy(a, omp_get_mapped_ptr(a, 0), sizeof a, 0, 0, omp_get_initial_device(), 0);
#pragma omp target
  a[0]++;
#pragma omp target exit data map(from : a) nowait
#pragma omp taskwait
}
