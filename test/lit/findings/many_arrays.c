// A loop maps more distinct arrays than omptel remembers. It must not then say that nothing is repeated.
// RUN: %clang -g %s -o %t && %trace %t
// RUN: %report 2>&1 | FileCheck %s --implicit-check-not="No waste worth fixing was found"
// RUN: not %report --fail-on repeated_alloc 2>&1 | FileCheck %s --check-prefix=GATE
// CHECK: too many distinct arrays to see all repetitions
// GATE: repeated_alloc cannot be judged
#include <stdlib.h>

enum { ARRAYS = 140000, LENGTH = 256 };

int main(void) {
  double *all = calloc(ARRAYS + LENGTH, sizeof *all);
  for (int i = 0; i < 2 * ARRAYS; i++) {
    double *a = all + i % ARRAYS;
#pragma omp target map(tofrom: a[0:LENGTH])
    a[0]++;
  }
}
