// REQUIRES: nvtx
// RUN: %clang -g -isystem %nvtx/include %s -o %t -lstdc++
// RUN: rm -rf %t.trace && omptel run -q --ranges -o %t.trace -- %t && %dump | FileCheck %s
#include <nvtx3/nvtx3.hpp>

struct physics {
  static constexpr const char *name = "physics";
};

// CHECK:      {{^}}  solve [range=solve
// CHECK-NEXT: {{^}}    step [range.domain=physics range=solve/step
// CHECK-NEXT: {{^}}      halo [range=solve/step/halo
// CHECK-NEXT: {{^}}        target step
static void step() {
  NVTX3_FUNC_RANGE_IN(physics);
  nvtx3::unique_range halo{"halo"};
#pragma omp target
  ;
}

int main() {
  nvtx3::scoped_range solve{"solve"};
  step();
}
