// A function that ends in a tail call has left the stack. Its frame is put back where only one chain of calls fits.
// RUN: %clang -g -c -DSECOND_FILE %s -o %t.o && %clang -g %s %t.o -o %t && rm -rf %t.trace
// RUN: omptel run --quiet -o %t.trace -- %t
// RUN: env COLUMNS=200 %report --wrapper launch | FileCheck %s
// The stored sites are enough.
// RUN: rm %t && env COLUMNS=200 %report --by caller | FileCheck %s --check-prefix=TREE
#define APART __attribute__((noinline))
void launch(int n), elsewhere(int n);

#ifdef SECOND_FILE
APART void launch(int n) {
#pragma omp target firstprivate(n)
  n++;
}

// CHECK-DAG: elsewhere tail_calls.c:[[#@LINE+1]] target 3
APART void elsewhere(int n) { launch(n); }
#else
volatile int effect;

APART static void step(int n) {
  // CHECK-DAG: step tail_calls.c:[[#@LINE+1]] target 2
  launch(n);
  // CHECK-DAG: step tail_calls.c:[[#@LINE+1]] target 2
  launch(n + 1);
}

// TREE: · chain tail_calls.c:[[#@LINE+2]] 3
// TREE-NEXT: · elsewhere tail_calls.c:17 3
APART void chain(int n) { elsewhere(n); }

APART void either(int n) {
  if (effect) launch(n);
  else elsewhere(n);
}

int main(void) {
  int n = effect;
  step(n), step(n);
  chain(n), chain(n), chain(n);
  // Either branch may have been taken, so neither is claimed.
  // CHECK-DAG: main tail_calls.c:[[#@LINE+1]] target 1
  either(n);
  return effect;
}
#endif
