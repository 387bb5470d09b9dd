// An array is one row whatever it is called, and two arrays of one name are two rows.
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q -o %t.trace %t
// RUN: %report --by array | FileCheck %s --check-prefix=PLAIN
// RUN: %if !sanitized %{ %observe %t && %report --by array | FileCheck %s %}
#include <stdlib.h>

enum { N = 128 }; // 1 KiB
static volatile double sink;

__attribute__((noinline)) static void step(double *state, double *state_out) {
#pragma omp target map(state[0:N], state_out[0:N])
  for (int i = 0; i < N / 2; i++) state_out[i] = state[i] + 1;
}

// Of the first, half is read on the device at first, and one element on the host at last.
// CHECK: the lower bound, of bytes that the other side read, is 1.0
// PLAIN: array size to device from device first mapped at
// PLAIN-DAG: {{^}}state, state_out, first 1.0 KiB 11 KiB 10 KiB step arrays.c:[[@LINE-7]]
// PLAIN-DAG: {{^}}state_out, state 1.0 KiB 11 KiB 11 KiB step arrays.c:[[@LINE-8]]
// PLAIN-DAG: {{^}}state 1.0 KiB 1.0 KiB 1.0 KiB step arrays.c:[[@LINE-9]]
int main(void) {
  // CHECK-DAG: {{^}}state, state_out, first 1.0 KiB 11 KiB 512 B 10 KiB 8 B main arrays.c:[[@LINE+1]]
  double *first = calloc(N, 8);
  // CHECK-DAG: {{^}}state_out, state 1.0 KiB 11 KiB 0 B 11 KiB 0 B main arrays.c:[[@LINE+1]]
  double *second = calloc(N, 8);
  // CHECK-DAG: {{^}}state 1.0 KiB 1.0 KiB 512 B 1.0 KiB 0 B main arrays.c:[[@LINE+1]]
  double *third = calloc(N, 8);
  for (int i = 0; i < 5; i++) step(first, second), step(second, first);
  step(third, second);
#pragma omp target enter data map(to: first[0:N])
#pragma omp target exit data map(delete: first[0:N])
  sink = first[0];
}
