// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s --check-prefixes=CHECK,FIRST --implicit-check-not=target
// RUN: %report | FileCheck %s --check-prefix=REPORT
// RUN: %trace OMPTEL_START_PAUSED=1 %t && %dump | FileCheck %s --implicit-check-not=target --implicit-check-not=alloc
// RUN: %trace OMPTEL_START_PAUSED=1 OMPTEL_EMI=0 %t && %dump | FileCheck %s --implicit-check-not=target --implicit-check-not=alloc
#include <omp.h>

// CHECK: complete=true lost=0 unmatched=0
// REPORT: Tracing was paused
int main(void) {
  int x = 0, failed = 0;
  omp_get_max_threads(); // until such a call, libomp 19 answers that there is no tool
  // FIRST: target main control.c:[[@LINE+1]]
#pragma omp target map(tofrom: x)
  x++;
  failed |= omp_control_tool(omp_control_tool_pause, 0, 0);
#pragma omp target map(tofrom: x)
  x++;
  omp_target_free(omp_target_alloc(8, 0), 0);
  failed |= omp_control_tool(omp_control_tool_start, 0, 0);
  // CHECK: target main control.c:[[@LINE+2]]
  // CHECK-NEXT: kernel
#pragma omp target
  ;
  failed |= omp_control_tool(omp_control_tool_flush, 0, 0);
  failed |= omp_control_tool(omp_control_tool_end, 0, 0);
  failed |= omp_control_tool(omp_control_tool_start, 0, 0) != omp_control_tool_ignored;
#pragma omp target
  ;
  return failed;
}
