// A nowait region's late free is recorded if the region is, whatever the pause does meanwhile.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t && %trace LD_LIBRARY_PATH=%mock OMPTEL_CUPTI=0 MOCK_KERNEL_US=100000 %t
// RUN: %report --format json | site-times 100 | FileCheck %s --implicit-check-not=line=
#include <omp.h>
#include <unistd.h>

double a[1000];

int main(void) {
  omp_get_max_threads();
  // CHECK: target line=[[#@LINE+1]] count=1 frees=1
#pragma omp target nowait map(to: a)
  a[0]++;
  while (!omp_target_is_present(a, 0)) usleep(100);
  omp_control_tool(omp_control_tool_pause, 0, 0);
#pragma omp taskwait

#pragma omp target nowait map(to: a)
  a[0]++;
  while (!omp_target_is_present(a, 0)) usleep(100);
  omp_control_tool(omp_control_tool_start, 0, 0);
#pragma omp taskwait
}
