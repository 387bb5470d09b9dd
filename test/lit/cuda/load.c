// What the runtime does to set an image up belongs to the load, whatever needed the image.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t
// RUN: %trace LD_LIBRARY_PATH=%mock OMPTEL_CUPTI=0 %t && %dump | FileCheck %s
// RUN: %report --format json | site-times 1 | sort | FileCheck %s --check-prefix=SITES --implicit-check-not=line=
// RUN: %report --format json | findings | FileCheck %s --check-prefix=FINDINGS --implicit-check-not=leak
// FINDINGS: end
#include <omp.h>

int next(int x) { return x + 1; }
#pragma omp declare target indirect to(next)

int main(void) {
  // LLVM 22 loads the image for this call, and 19 does not.
  // CHECK: {{^}}  alloc main load.c:[[#@LINE+2]] [device=1 bytes=48
  // SITES: alloc line=[[#@LINE+1]] count=1
  void *there = omp_target_alloc(48, 1);
  // SITES: free line=[[#@LINE+1]] count=1
  omp_target_free(there, 1);
  // CHECK: {{^}}  device 0 load
  // CHECK-NEXT: {{^}}    copy from device [device=0 bytes=8
  // SITES: target line=[[#@LINE+1]] count=1
#pragma omp target
  next(1);
}
