// RUN: %cc -g -fomit-frame-pointer %s -o %t && %trace OMPTEL_STACKS=1 %t && %dump | FileCheck %s
// RUN: %trace %t && %dump | FileCheck %s --check-prefix=OFF --implicit-check-not=stacktrace
// RUN: for off in --no-stacks --stacks=false; do rm -rf %t.trace && omptel run -q $off -o %t.trace %t && \
// RUN:   %dump | FileCheck %s --check-prefix=OFF --implicit-check-not=stacktrace || exit 1; done
// RUN: rm -rf %t.trace && env OMPTEL_STACKS=0 omptel run -q -o %t.trace %t && %dump | FileCheck %s --check-prefix=OFF --implicit-check-not=stacktrace
// RUN: rm -rf %t.trace && env OMPTEL_STACKS=0 omptel run -q --stacks -o %t.trace %t && %dump | FileCheck %s
// RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t && %dump | FileCheck %s
// OFF: target
volatile int after; // keeps the calls from being tail calls

__attribute__((noinline)) static void offload(void) {
#pragma omp target
  ;
#pragma omp target nowait
  ;
#pragma omp taskwait
  after++;
}

static inline __attribute__((always_inline)) void middle(void) {
  offload();
  after++;
}

// CHECK: stacktrace="offload stacks.c:[[@LINE-13]] < middle stacks.c:[[@LINE-4]] < main stacks.c:[[@LINE+3]]"
// CHECK: nowait=true {{.*}}stacktrace="offload stacks.c:[[@LINE-12]] < middle stacks.c:[[@LINE-5]] < main stacks.c:[[@LINE+2]]"
int main(void) {
  middle();
  after++;
}
