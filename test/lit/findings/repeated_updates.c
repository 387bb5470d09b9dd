// With --accesses, a repeated mapping's rows have the lines of the updates, outside the host's own loops.
// REQUIRES: valgrind
// RUN: %clang -g %s -o %t && %observe %t && env COLUMNS=200 %report | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 256 };

__attribute__((noinline)) void add(double *sum, double *term, double *weights) {
#pragma omp target map(tofrom : sum[0 : N]) map(to : term[0 : N], weights[0 : 2 * N])
  for (int i = 0; i < N; i++) sum[i] += term[i] * weights[2 * i];
}

__attribute__((noinline)) void show(double *values) { printf("%g\n", values[1]); }

int main(void) {
  double *u = calloc(N, 8), *source = calloc(N, 8), *table = calloc(2 * N, 8);
  for (int i = 0; i < 2 * N; i++) table[i] = i;
  // CHECK: The loop at repeated_updates.c:[[@LINE+2]] maps
  // CHECK-NEXT: changed by update after write update before read
  for (int t = 1; t < 6; t++) {
    for (int i = 0; i < N; i++) {
      source[i] = t;
    } // CHECK-NEXT: source 2.0 KiB to host repeated_updates.c:[[@LINE]]{{$}}
    add(u, source, table);
    if (t == 3) {
      show(u); // CHECK-NEXT: u 2.0 KiB tofrom kernels repeated_updates.c:[[@LINE]]{{$}}
    }
  }
  // CHECK-NEXT: table 4.0 KiB to nobody{{$}}
  show(u);
}
