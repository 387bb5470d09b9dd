// Where a kernel writes the rest of an array, an update of all of it would undo that, so none is printed.
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q --check -o %t.trace %t
// RUN: mistakes %t.trace | FileCheck %s --implicit-check-not='#pragma'
#include <stdlib.h>

int main(void) {
  double *u = calloc(1000, sizeof *u);
  // CHECK: lost_host_write line=[[@LINE+1]] {{.*}} just the part that the host writes
#pragma omp target data map(tofrom: u[0:1000])
  for (int step = 1; step <= 3; step++) {
    u[0] = step;
    // CHECK: stale_device_data line=[[@LINE+1]] {{.*}} just the part that the host writes
#pragma omp target
    for (int i = 1; i < 1000; i++) u[i] += 1;
  }
}
