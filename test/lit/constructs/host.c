// RUN: %cc -g %s -o %t && %trace OMPTEL_HOST=1 %t && %dump \
// RUN:   | FileCheck %s --implicit-check-not=parallel --implicit-check-not='task main' --implicit-check-not=barrier
// RUN: %trace %t && %dump | FileCheck %s --check-prefix=OFF --implicit-check-not=parallel --implicit-check-not='task main'
#include <omp.h>

// OFF-COUNT-3: {{^}}  target
int main(void) {
  // The constructs of this kernel run on the host plugin, and are not the host's.
  // CHECK: {{^}}  target main host.c:[[@LINE+1]]
#pragma omp target teams num_teams(2)
#pragma omp parallel num_threads(2)
  {
#pragma omp task
    omp_get_thread_num();
#pragma omp barrier
  }

  // CHECK: {{^}}  parallel main host.c:[[@LINE+1]] [threads=2 thread=0]
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    // CHECK-DAG: {{^}}    task main host.c:[[@LINE+1]] [task=
#pragma omp task
    {
      // CHECK-DAG: {{^}}      target main host.c:[[@LINE+1]] [device=0 thread=
#pragma omp target
      ;
      // This one runs in the hidden pool, whose own parallel region does not show.
      // CHECK-DAG: {{^}}      target main host.c:[[@LINE+1]] [device=0 nowait=true
#pragma omp target nowait
      ;
      // CHECK-DAG: {{^}}      taskwait main host.c:[[@LINE+1]]
#pragma omp taskwait
    }
  }
}
