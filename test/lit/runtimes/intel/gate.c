// A baseline from clang's host plugin holds on Intel's runtime, and the other way round, though that
// reports no memset and takes memory for a reduction. Real regressions still show.
// REQUIRES: intel-2025
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s gate.c
// RUN: %clang -g gate.c -o program && omptel run -q -o clang ./program && omptel baseline clang -o clang.json
// RUN: %icx -g -O2 gate.c -o program && %intel omptel run -q -o intel ./program && omptel baseline intel -o intel.json
// RUN: omptel diff clang.json intel | FileCheck %s --implicit-check-not=gate.c
// RUN: omptel diff intel.json clang.json | FileCheck %s --implicit-check-not=gate.c
// CHECK: Memsets are not compared
//
// The scratch memory is in the totals, and is nothing to fix.
// RUN: %intel %count %t/program intel && omptel report intel --fail-on repeated_alloc,unused_alloc
//
// RUN: %icx -g -O2 -DEXTRA='if(!argc)' gate.c -o program && %intel omptel run -q -o host ./program
// RUN: not omptel diff clang.json host | FileCheck %s --check-prefix=HOST
// RUN: %icx -g -O2 -DEXTRA='map(always, to: a)' gate.c -o program && %intel omptel run -q -o copies ./program
// RUN: not omptel diff clang.json copies | FileCheck %s --check-prefix=COPIES
#include <omp.h>
#ifndef EXTRA
#define EXTRA
#endif

static double a[1000];

int main(int argc, char **argv) {
  (void)argc, (void)argv;
  double sum = 0;
  void *zeros = omp_target_alloc(800, 0);
  omp_target_memset(zeros, 0, 800, 0);
#pragma omp target data map(a, sum)
  for (int k = 0; k < 10; k++) {
    // HOST: main {{.*}}gate.c:[[@LINE+3]]
    // HOST-NEXT: no longer runs on a device
    // COPIES: main {{.*}}gate.c:[[@LINE+1]]
#pragma omp target EXTRA
    a[k] = 1;
#pragma omp target teams distribute parallel for reduction(+: sum) is_device_ptr(zeros) num_teams(4)
    for (int i = 0; i < 100; i++) sum += a[i] + ((double *)zeros)[i];
  }
  omp_target_free(zeros, 0);
  return sum > 55;
}
