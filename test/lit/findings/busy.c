// One kernel lasts while another thread runs 40,000 regions, so the device is never idle.
// RUN: %clang -g %s -o %t && %trace %t && %report --format json | FileCheck %s
// CHECK: "idle_ns": 0,
// CHECK-NEXT: "gaps": 0,
#include <omp.h>
#include <unistd.h>

int main(void) {
  _Atomic int stage = 0;
  long shared = (long)&stage; // the host plugin's kernels can follow a host address
  double a[16] = {0};
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target firstprivate(shared)
    for (*(_Atomic int *)shared = 1; *(_Atomic int *)shared != 2;) usleep(1000);
  } else {
    while (stage != 1) usleep(1000);
    for (int i = 0; i < 40000; i++) {
#pragma omp target map(tofrom : a)
      a[0]++;
    }
    stage = 2;
  }
}
