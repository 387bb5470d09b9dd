// With a portability layer all kernels are at one pragma. The report names the user's lines.
// RUN: %cc -g %s -lstdc++ -o %t && rm -rf %t.trace
// RUN: env COLUMNS=200 omptel run --names -o %t.trace -- %t 2>&1 | FileCheck %s --check-prefix=DEFAULT --implicit-check-not='$_'
// RUN: env COLUMNS=200 %report --by caller | FileCheck %s --check-prefix=TREE --implicit-check-not='$_'
// RUN: env COLUMNS=200 %report --wrapper 'layer::*' | FileCheck %s --check-prefix=WRAPPED --implicit-check-not=layer::
// RUN: omptel export %t.trace --wrapper 'layer::*' -f otlp-json | not grep '"name":"target layer'
// RUN: env COLUMNS=200 %report --wrapper 'layer::*' --by variable | FileCheck %s --check-prefix=VARIABLES
// RUN: %report --wrapper nothing 2>&1 | FileCheck %s --check-prefix=WARNING
// WARNING: no pragma or memory routine is in a wrapper that matches nothing
#include <omp.h>
#include <unistd.h>

namespace layer {
template <class Body> void launch(Body body) {
#pragma omp target firstprivate(body)
  body();
}
void keep(double *data, int n) {
#pragma omp target enter data map(to: data[0:n])
}
void fetch(double *part) {
#pragma omp target update from(part[0:128])
}
void *allocate(size_t bytes) { return omp_target_alloc(bytes, 0); }
} // namespace layer

void step(double *u) {
  layer::launch([] {});
  // DEFAULT: {{^}}site
  // DEFAULT-NEXT: lambda in step layer.cpp:[[#@LINE+6]] target 3
  // TREE: {{^}}caller
  // TREE-NEXT: {{^}}main layer.cpp:
  // TREE-NEXT: {{^}}· step layer.cpp:[[#@LINE+3]] 3
  // WRAPPED: {{^}}site
  // WRAPPED-NEXT: step layer.cpp:[[#@LINE+1]] target 3
  layer::launch([] { usleep(100000); });
  // WRAPPED-DAG: step layer.cpp:[[#@LINE+1]] update 3 {{.*}} 3.0 KiB
  layer::fetch(u + 256);
}

int main() {
  double *u = new double[1024]();
  // The copies of a part count for the mapping, whatever fetch calls it.
  // VARIABLES: data[0:n] 8.0 KiB 3.0 KiB 8.0 KiB 1 main layer.cpp:[[#@LINE+1]]
  layer::keep(u, 1024);
  // WRAPPED-DAG: main layer.cpp:[[#@LINE+1]] alloc 1
  void *scratch = layer::allocate(100);
  for (volatile int i = 0; i < 3; i = i + 1) step(u);
  omp_target_free(scratch, 0);
}
