// The nowait forms of enter data and exit data have entry points of their own, and get names and sites too.
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q --no-stacks --names -o %t.trace %t
// RUN: %dump | FileCheck %s
int main(void) {
  double u[4] = {0};
  // CHECK: enter data main names_nowait.c:[[@LINE+2]] {{.*}}nowait=true
  // CHECK: copy to device {{.*}} variable=u[0:2]]
#pragma omp target enter data map(to: u[0:2]) nowait
#pragma omp taskwait
  // CHECK: exit data main names_nowait.c:[[@LINE+2]] {{.*}}nowait=true
  // CHECK: copy from device {{.*}} variable=u[1:1]]
#pragma omp target exit data map(from: u[1:1]) nowait
#pragma omp taskwait
}
