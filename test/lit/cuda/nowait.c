// A nowait region lasts until its task completes, and its frees are its own.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t
// DEFINE: %{run} = %trace LD_LIBRARY_PATH=%mock OMPTEL_CUPTI=0 MOCK_KERNEL_US=50000
// DEFINE: %{check} = %dump | FileCheck %s --implicit-check-not=libomp && %report --format json | site-times 200 | FileCheck %s --check-prefix=TIMES
// RUN: %{run} %t && %{check}
// RUN: %{run} OMPTEL_EMI=0 %t && %report --format json | site-times 200 | FileCheck %s --check-prefix=TIMES
// RUN: %{run} LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t && %{check}
//
// The runtime polls thousands of times, which the journal must not hold.
// RUN: %{run} OMPTEL_HOST=1 %t && %{check} && test $(%dump --events | grep -c ' switch ') -lt 20
//
// A kill finds the region in flight.
// RUN: %{run} MOCK_KERNEL_US=60000000 not --crash %t kill && %report | FileCheck %s --check-prefix=KILLED
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv) {
  static double a[64];
  double *u = a;
  (void)argv;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    for (int step = 0; step < 4; step++) {
      // KILLED: In flight: target at main nowait.c:[[#@LINE+8]]
      // CHECK-COUNT-4: target main nowait.c:[[#@LINE+7]] {{.*}}nowait=true
      // CHECK-NEXT: {{^    +}}alloc [device=0 bytes=512
      // CHECK-NEXT: copy to device
      // CHECK-NEXT: kernel
      // CHECK-NEXT: {{^    +}}free [device=0 bytes=512
      // Four kernels of 50 ms, one after the other.
      // TIMES: target line=[[#@LINE+1]] count=4 frees=4: 200 ms or more{{$}}
#pragma omp target nowait depend(inout: u[0]) map(to: u[0:64])
      u[0]++;
    }
    if (argc > 1) sleep(1), raise(SIGKILL);
  }
}
