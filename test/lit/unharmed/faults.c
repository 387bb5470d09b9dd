// The program outlives a nil dereference in the tool, whether Go recovers or dies.
// RUN: make -s -C %root TAGS=,faults DIST=%t.dist %t.dist/lib/libomptel.so
// RUN: %clang -g -I%inputs %s -o %t
// RUN: for fault in recovered fatal; do \
// RUN:   env LIBRARY=%t.dist/lib/libomptel.so FAULT=$fault OMPTEL_FLUSH_TIMEOUT=1s unharmed %t %t | FileCheck %s && \
// RUN:   omptel report --format json %t.full | FileCheck %s --check-prefix=WHOLE || exit 1; done
#include "cases.h"

// CHECK: status 5
// WHOLE: "regions": 6
int main(void) {
  offload(1);
  usleep(500000);
  return offload(5);
}
