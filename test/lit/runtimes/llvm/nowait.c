// LLVM 17 does not flag a target task as one. Its nowait regions are marked all the same, and last as long as their work.
// RUN: runtime llvm-17 cc -g -O2 %s -o %t
// RUN: %trace OMPTEL_CUPTI=0 MOCK_KERNEL_US=50000 runtime llvm-17 run %t
// RUN: %dump | FileCheck %s && %report --format json | site-times 200 | FileCheck %s --check-prefix=TIMES
int main(void) {
  static double u[64];
  for (int step = 0; step < 4; step++) {
    // CHECK-COUNT-4: target main nowait.c:[[#@LINE+2]] {{.*}}nowait=true
    // TIMES: target line=[[#@LINE+1]] count=4 frees=4: 200 ms or more{{$}}
#pragma omp target nowait depend(inout : u[0]) map(to : u)
    u[0]++;
  }
#pragma omp taskwait
}
