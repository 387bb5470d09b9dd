// A mapper that the runtime applies to each element is named as the cause of the region's time.
// RUN: %cc -g %s -o %t && rm -rf %t.trace && omptel run -q -o %t.trace %t && %report | FileCheck %s
// RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t few && %report -f json | not grep slow_mapper
struct particle {
  double x, v;
  int cell;
};
#pragma omp declare mapper(struct particle p) map(p.x, p.v, p.cell)

int main(int argc, char **argv) {
  (void)argv;
  static struct particle swarm[4000];
  int n = argc > 1 ? 4 : 4000;
  for (int step = 0; step < 5; step++) {
    // CHECK: 1. slow_mapper at main mapper.c:[[@LINE+2]]: 5 times
    // CHECK-NEXT: declare mapper
#pragma omp target map(swarm[0:n])
    swarm[0].x += swarm[0].v;
  }
}
