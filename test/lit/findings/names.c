// The shim adds names, and changes nothing else.
// RUN: %cc -g %s -o %t && rm -rf %t.trace && omptel run -q --no-stacks --names -o %t.trace %t && %dump > %t.named
// RUN: FileCheck %s < %t.named
// RUN: %trace %t && %dump > %t.plain && FileCheck %s --check-prefix=PLAIN --implicit-check-not=variable < %t.plain
// RUN: diff <(sed 's/ variable=[^ ]*\]/]/' %t.named) <(sed 's/ variable=[^ ]*\]/]/' %t.plain)
#include <stdlib.h>

double table[32];

int main(void) {
  int n = 8;
  double *u = calloc(n, sizeof *u);
  // CHECK: enter data main names.c:[[@LINE+3]]
  // CHECK-NEXT: alloc {{.*}} variable=u[0:n]]
  // CHECK-NEXT: copy to device {{.*}} variable=u[0:n]]
#pragma omp target data map(tofrom: u[0:n])
  {
    // CHECK: target main names.c:[[@LINE+4]]
    // CHECK: copy to device {{.*}} variable=table[2:4]]
    // PLAIN-COUNT-2: variable=table+16]
    // PLAIN: free {{.*}} variable=table+16]
#pragma omp target map(to: table[2:4])
    u[0] = 7 + table[2];
    // CHECK: update main names.c:[[@LINE+2]] {{.*}}nowait=true
    // CHECK-NEXT: copy from device {{.*}} variable=u[0:1]]
#pragma omp target update from(u[0:1]) nowait
#pragma omp taskwait
  }
  // CHECK: free {{.*}} variable=u[0:n]]
  return u[0] != 7;
}
