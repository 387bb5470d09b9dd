// A copy that repeats the last one only now and then is needed.
// RUN: %clang -g -I%inputs %s -o %t
// RUN: %trace OMPTEL_HASH=1 %t 20 && %report -f json | findings | FileCheck %s --check-prefix=SELDOM
// RUN: %report -f json | grep 'Only 19 of 100 copies brought nothing new'
// RUN: %trace OMPTEL_HASH=1 %t 100 && %report -f json | grep 'not needed'
#include "cases.h"

int main(int argc, char **argv) {
  static double edge[4096];
  int arrival = argc > 1 ? atoi(argv[1]) : 0;
#pragma omp target data map(alloc: edge)
  for (int step = 0; step < 100; step++) {
    edge[0] = step < arrival ? 0 : step;
    // SELDOM: duplicate_transfer line=[[@LINE+1]] count=19 bytes=622592 main.edge minor
#pragma omp target update to(edge)
#pragma omp target
    for (volatile double x = edge[0]; x < 0;) {}
  }
}
