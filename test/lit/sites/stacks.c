// RUN: %cc -g -fomit-frame-pointer %s -o %t && %trace OMPTEL_STACKS=1 %t && %dump | FileCheck %s
// RUN: %trace %t && %dump | FileCheck %s --check-prefix=OFF --implicit-check-not=stacktrace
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
