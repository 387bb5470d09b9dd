// With unified shared memory a region has a kernel and no data operations, and the report says why.
// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s --implicit-check-not=copy --implicit-check-not=alloc
// RUN: env COLUMNS=400 %report | FileCheck %s --check-prefix=UNSURE
// RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t && (%report && %report -f json) | FileCheck %s --check-prefix=SURE
// UNSURE: Either no construct maps data, or the device used the host's memory in place
// SURE: The program requires unified_shared_memory
// SURE: "shared_memory": "unified"
#pragma omp requires unified_shared_memory

int main(void) {
  int a[4] = {0};
  // CHECK: target main unified.c:[[@LINE+2]]
  // CHECK-NEXT: kernel main
#pragma omp target map(tofrom: a)
  a[0]++;
  return a[0] != 1;
}
