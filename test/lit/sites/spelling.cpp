// A function has one spelling, and patterns in the compiler's still select.
// RUN: %cc -g %s -o %t -lstdc++ && %trace %t && %dump | FileCheck %s
// RUN: for pattern in 'Solver<4>::run' 'Solver<4ul>::run' 'Solver::run' 'scale' 'scale<float>' 'spelling.cpp:scale'; do \
// RUN:   %report --site $pattern --format json | FileCheck %s --check-prefix=BOTH || exit 1; done
// BOTH-DAG: "kind": "target"
// BOTH-DAG: "kind": "enter_data"
#include <omp.h>
#include <vector>

template <unsigned long N> struct Solver {
  static void run(double *u) {
    // CHECK: enter data Solver<4>::run spelling.cpp:[[@LINE+1]]
#pragma omp target data map(tofrom: u[0:N])
    // CHECK: target Solver<4>::run spelling.cpp:[[@LINE+1]]
#pragma omp target
    u[0] = 1;
  }
};

template <class T> void scale(T x) {
  // CHECK: enter data scale<float> spelling.cpp:[[@LINE+1]]
#pragma omp target data map(x)
  // CHECK: target scale<float> spelling.cpp:[[@LINE+1]]
#pragma omp target map(x)
  x++;
}

template <class T, char C> struct Field {
  static void load(int x) {
    // CHECK: update [[LOAD:Field<std::vector<int, std::allocator<int>>, .*>::load]] spelling.cpp:[[@LINE+1]]
#pragma omp target update to(x) nowait
#pragma omp taskwait
    // CHECK: target [[LOAD]] spelling.cpp:[[@LINE+1]]
#pragma omp target map(x)
    x++;
  }
};

void upload(double *host) {
  void *device = omp_target_alloc(8, 0);
#pragma omp task
#pragma omp task
  // CHECK: copy to device upload spelling.cpp:[[@LINE+1]]
  omp_target_memcpy(device, host, 8, 0, 0, 0, omp_get_initial_device());
#pragma omp taskwait
  omp_target_free(device, 0);
}

int main() {
  double u[4] = {};
  Solver<4>::run(u);
  scale(1.f);
  Field<std::vector<int>, 'a'>::load(1);
  upload(u);
}
