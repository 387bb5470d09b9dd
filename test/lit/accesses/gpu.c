// A build for a GPU is checked as far as it can be, and is told how to be observed.
// REQUIRES: cuda
// RUN: offload-cc --llvm=22 --mock-gpu -g %s -o %t && %observe env LD_LIBRARY_PATH=%mock %t
// RUN: { %report --fail-on mistakes 2>&1; test $? = 2; } | FileCheck %s --implicit-check-not='found no'
// CHECK: it was built for a GPU; build it for the host plugin
int main(void) {
  int a = 0;
#pragma omp target map(a)
  a = 1;
}
