// icpx's sites, callers and variables are the source's, and --check sees every kernel's arguments.
// DEFINE: %{trace} = rm -rf %t.trace && %intel omptel run -q --check -o %t.trace %t
// DEFINE: %{check} = %{trace} && %sites %t.trace | FileCheck %s --implicit-check-not=DIR.OMP --implicit-check-not=cmplr
// RUN: %icx -g -O0 %s -o %t && %{check}
// RUN: %icx -g -O2 %s -o %t && %{check} && %intel %count %t %t.trace
// RUN: mistakes %t.trace | FileCheck %s --check-prefix=WRONG --implicit-check-not=line= --implicit-check-not=warning
// RUN: %icx -O2 %s -o %t && %{trace} && %sites %t.trace | FileCheck %s --check-prefix=BARE
#include <cassert>

#pragma omp declare target
struct Gain {
  int value;
  Gain() : value(3) {}
#if __INTEL_LLVM_COMPILER >= 20250000 // before that, the runtime crashes at a destructor
  ~Gain() { value = 0; }
#endif
} gain;
#pragma omp end declare target

namespace mesh {
template <class T> struct Grid {
  T cells[10];
  void step() {
    // CHECK: enter data mesh::Grid<double>::step names.cpp:[[@LINE+2]] "{{.*}} < main names.cpp:47"
    // CHECK-NEXT: alloc 80 this->cells
#pragma omp target enter data map(to: cells)
    // CHECK: target mesh::Grid<double>::step names.cpp:[[@LINE+2]]
    // BARE: target mesh::Grid<double>::step line [[@LINE+1]]
#pragma omp target teams distribute parallel for

    for (int i = 0; i < 10; i++) cells[i] = gain.value;
    // CHECK: exit data mesh::Grid<double>::step names.cpp:[[@LINE+2]]
    // CHECK-NEXT: copy from device 80 this->cells
#pragma omp target exit data \
    map(from: cells)
  }
};
} // namespace mesh

template <class Body> void forall(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) body(i);
}

int main() {
  mesh::Grid<double> grid = {};
  grid.step();
  assert(grid.cells[9] == 3);

  double u[50] = {}, *p = u;
  // CHECK: enter data main names.cpp:[[@LINE+2]] "main names.cpp:[[@LINE+2]]"
  // CHECK-NEXT: alloc 400 p[0:50]
#pragma omp target data map(p[0:50])
  {
    // CHECK: target lambda in main names.cpp:[[@LINE+1]] "forall names.cpp:41 < main names.cpp:[[@LINE+1]]"
    forall(50, [=](int i) { p[i]++; });
    [&] {
      // CHECK: update main names.cpp:[[@LINE+1]]
#pragma omp target update from(p[0:2])
    }();
    int limits[4] = {1};
#pragma omp target enter data map(alloc: limits)
    // CHECK: target main names.cpp:[[@LINE+3]]
    // BARE: target main line [[@LINE+2]]
    // WRONG: ignored_map line=[[@LINE+1]] count=1 bytes=16 limits:
#pragma omp target map(to: limits) nowait
    p[0] = limits[0];
#pragma omp taskwait
#pragma omp target exit data map(delete: limits)
  }
  // CHECK: exit data main names.cpp:[[@LINE-18]]

#pragma omp parallel num_threads(1)
  {
    // CHECK: target main names.cpp:[[@LINE+1]] "main names.cpp:[[@LINE+1]] < main names.cpp:[[@LINE-2]]"
#pragma omp target
    gain.value++;
  }
  // CHECK-NEXT: kernel main
  // CHECK-NOT: kernel
}
