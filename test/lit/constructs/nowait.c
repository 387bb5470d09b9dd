// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s -DTHREAD='thread=1'
// RUN: %trace LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t && %dump | FileCheck %s -DTHREAD='thread=0'
// RUN: %trace OMPTEL_EMI=0 %t && %dump | FileCheck %s -DTHREAD='thread=1'
// RUN: %trace %t && %dump -v | FileCheck %s --check-prefix=DELAY
#include <omp.h>
#include <unistd.h>

// CHECK: complete=true lost=0 unmatched=0
int main(void) {
  int x = 0, y = 0;
  // CHECK: enter data main nowait.c:[[@LINE+1]] [device=0 nowait=true creator.thread=0 creator.task=0 [[THREAD]]] #[[#ENTER:]]
#pragma omp target enter data nowait depend(out: x) map(to: x)

  // CHECK: target main nowait.c:[[@LINE+1]] [device=0 nowait=true {{.*}} after=#[[#ENTER]]] #[[#KERNEL:]]
#pragma omp target nowait depend(inout: x) map(alloc: x)
  x++;

  // The predecessor has finished before the next is made.
#pragma omp taskwait
  // CHECK: update main nowait.c:[[@LINE+1]] [device=0 nowait=true {{.*}} after=#[[#KERNEL]]] #[[#UPDATE:]]
#pragma omp target update nowait depend(in: x) depend(out: y) from(x)

  // Many of the host's tasks do not push a region out of the predecessors.
  for (int i = 0; i < 200; i++) {
#pragma omp task depend(in: x)
    ;
  }
  // CHECK: target main nowait.c:[[@LINE+1]] [device=0 thread=0 {{.*}}after=#[[#UPDATE]]
#pragma omp target depend(out: x)
  ;

  // A host task lies between.
#pragma omp task depend(inout: y) shared(y)
  y++;
  // CHECK: exit data main nowait.c:[[@LINE+1]] [device=0 nowait=true {{[^#]*}} after=#[[#UPDATE]]] #[[#EXIT:]]
#pragma omp target exit data nowait depend(in: y) map(delete: x)

  // Without nowait it has links, and is not deferred. A writer waits for all the readers.
  // CHECK: target main nowait.c:[[@LINE+1]] [device=0 thread=0 after=#[[#EXIT]]] #[[#WAITER:]]
#pragma omp target depend(out: y) map(tofrom: y)
  y++;
  // CHECK: target main nowait.c:[[@LINE+1]] [device=0 nowait=true {{[^#]*}} after=#[[#WAITER]]]
#pragma omp target nowait depend(inout: y)
  usleep(200000);

  // It starts at least 10 ms after it was made.
  // CHECK: target main nowait.c:[[@LINE+2]] [device=0 nowait=true {{[^#]*}} after=#{{[0-9]+}}]
  // DELAY: nowait.c:[[@LINE+1]] {{.*}} start_delay_ns={{[0-9]{8,} }}
#pragma omp target nowait depend(in: y)
  ;
#pragma omp taskwait

  // CHECK: target main nowait.c:[[@LINE+1]] [device=0 nowait=true {{[^#]*}}]
#pragma omp target nowait
  ;
#pragma omp taskwait
  return x != 1 || y != 2;
}
