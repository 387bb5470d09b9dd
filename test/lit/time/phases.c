// The report leads with the host's code for which the device waits, and groups and selects by range.
// RUN: %cc -g %s -o %t && rm -rf %t.trace
// RUN: env COLUMNS=400 omptel run -o %t.trace -- %t 2>&1 | FileCheck %s
// RUN: %report --by range | FileCheck %s --check-prefix=RANGES
// RUN: %report --range solve/dynamics -f json | site-times 1 | FileCheck %s --check-prefix=SELECTED --implicit-check-not=line=
// RUN: %report --range 'sol*' -f json | site-times 1 | grep -c count=4 | grep -x 2
//
// A gap is selected by its own range, and is in none that was closed meanwhile.
// RUN: %report --range physics | grep 'The device waited'
// RUN: %report --range dynamics | not grep 'The device waited'
// RUN: rm -rf %t.trace && env COLUMNS=400 omptel run -o %t.trace -- %t outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: the host's code between the two. Speed
#include <omp.h>
#include <unistd.h>

#define BEGIN(name) omp_control_tool(64, 0, name)
#define END() omp_control_tool(65, 0, 0)

// RANGES: {{^}}solve 4 {{.*}} 4 {{.*}} 512 B
// RANGES-NEXT: {{^}}· physics 4 {{[0-9.]+ m?s$}}
// RANGES-NEXT: {{^}}· dynamics 4 {{.*}} 4
// CHECK: 1. The device waited for the host after step phases.c:[[#@LINE+6]] and before step phases.c:[[#@LINE+12]]: 4 times
// CHECK-NEXT: called from main phases.c:[[#@LINE+20]], in the range "solve/physics"
void step(double *u) {
  BEGIN("solve");
  BEGIN("dynamics");
  // SELECTED: target line=[[#@LINE+1]] count=4
#pragma omp target
  ;
  END();
  BEGIN("physics");
  usleep(100000);
  END();
#pragma omp target update to(u[0:16])
  END();
}

int main(int argc, char **argv) {
  (void)argv;
  static double u[16];
  omp_get_max_threads(); // until such a call, libomp 19 answers that there is no tool
#pragma omp target data map(alloc: u)
  for (int i = 0; i < 4 && argc == 1; i++) step(u);
  for (int i = 0; i < 4 && argc > 1; i++) {
    BEGIN("launch");
#pragma omp target
    ;
    END();
    usleep(100000);
  }
}
