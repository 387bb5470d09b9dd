// libomp refuses omp_control_tool until it has initialized. With --ranges the range counts all the same.
// RUN: for llvm in 19 22; do offload-cc --llvm=$llvm -g %s -o %t && rm -rf %t.trace && \
// RUN:   omptel run -q --ranges -o %t.trace -- %t && %dump | FileCheck %s || exit 1; done
#include <omp.h>

// CHECK:      {{^}}  first [range=first thread=0]
// CHECK-NEXT: {{^}}    target main
int main(void) {
  int failed = omp_control_tool(64, 0, "first");
#pragma omp target
  ;
  omp_get_max_threads();
  return failed || omp_control_tool(65, 0, 0) || omp_control_tool(65, 0, 0) != omp_control_tool_ignored;
}
