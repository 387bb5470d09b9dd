// With unified shared memory a region has a kernel and no data operations.
// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s --implicit-check-not=copy --implicit-check-not=alloc
#pragma omp requires unified_shared_memory

int main(void) {
  int a[4] = {0};
  // CHECK: target main unified.c:[[@LINE+2]]
  // CHECK-NEXT: kernel main
#pragma omp target map(tofrom: a)
  a[0]++;
  return a[0] != 1;
}
