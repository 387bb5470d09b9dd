// A repeated mapping has a row for each array, by its memory, with who changes it.
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q --hash -o %t.trace %t
// RUN: env COLUMNS=200 %report --top 0 > %t.txt
// RUN: for part in SHARED TABLE SWAP PARTS TEMPORARY MANY ROWS; do \
// RUN:   FileCheck %s --check-prefix=$part < %t.txt || exit; done
// RUN: not grep -e pragma -e 'map(' %t.txt
// RUN: %report --top 0 -f markdown | FileCheck %s --check-prefix=MARKDOWN
#include <stdlib.h>

enum { N = 1024 };
#define APART __attribute__((noinline))

static void bump(double *resident, int n) {
#pragma omp target map(tofrom : resident[0 : n])
  for (int i = 0; i < n; i++) resident[i] += 1;
}

APART void one_name(double *resident, double *scratch) {
#pragma omp target data map(tofrom : resident[0 : N])
  // SHARED: The loop at repeated.c:[[@LINE+4]] maps this array
  // SHARED-NEXT: array size map changed by
  // SHARED-NEXT: scratch 8.0 KiB tofrom kernels
  // SHARED-NEXT: {{The loop at|For a tested patch}}
  for (int t = 0; t < 4; t++) {
    bump(resident, N);
    bump(scratch, N);
  }
}

APART void constant(double *table, double *a, double *b, double *work) {
  // TABLE: The loop at repeated.c:[[@LINE+8]] maps
  // TABLE: table 8.0 KiB to nobody
  // TABLE-NEXT: a 800 B to host{{$}}
  // TABLE-NEXT: b 800 B tofrom host and kernels
  // TABLE-NEXT: work 80 B alloc not known
  // TABLE-NEXT: Hashes miss a kernel's write to an array that is not copied back.
  // MARKDOWN: {{^ +}}| table | 8.0 KiB | to | nobody |
  // MARKDOWN-NEXT: | a | 800 B | to | host |
  for (int t = 1; t < 5; t++) {
    a[0] = b[0] = t;
#pragma omp target map(to : table[0 : N], a[0 : 100]) map(tofrom : b[0 : 100]) map(alloc : work[0 : 10])
    b[1] += work[0] = table[0] + a[0];
  }
}

static void step(double *in, double *out) {
#pragma omp target map(to : in[0 : N]) map(from : out[0 : N])
  for (int i = 0; i < N; i++) out[i] = in[i] + 1;
}

APART void swap(double *p, double *q) {
  // SWAP: p or q 8.0 KiB to, from kernels
  // SWAP-NEXT: p or q 8.0 KiB to, from kernels
  for (int t = 0; t < 6; t++) {
    step(p, q);
    double *old = p;
    p = q, q = old;
  }
}

// What one section's kernel has changed must not pass for the host's work in the other.
APART void sections(double *whole) {
  // PARTS: whole 8.0 KiB tofrom kernels, perhaps host
  for (int t = 0; t < 4; t++) {
    bump(whole, N);
    bump(whole, N / 2);
  }
}

// The heap gives both of these one address.
APART void first(void) {
  double *one = calloc(50, 8);
#pragma omp target map(to : one[0 : 50])
  one[0] = 1;
  free(one);
}

APART void second(void) {
  double *other = calloc(50, 8);
#pragma omp target map(to : other[0 : 50])
  other[0] = 1;
  free(other);
}

APART void temporaries(void) {
  // TEMPORARY: one in first {{.*}}400 B to
  // TEMPORARY-NEXT: other in second {{.*}}400 B to
  for (int t = 0; t < 20; t++) {
    first();
    second();
  }
}

double g0[20], g1[20], g2[20], g3[20], g4[20], g5[20], g6[20], g7[20], g8[20], rows[3][30];

APART void many(void) {
  // MANY: g7 160 B
  // MANY-NEXT: It maps 1 more; report --by array lists all.
  for (int t = 0; t < 4; t++) {
#pragma omp target map(g0, g1, g2, g3, g4, g5, g6, g7, g8)
    g0[0] = g1[0] + g2[0] + g3[0] + g4[0] + g5[0] + g6[0] + g7[0] + g8[0];
  }
  // ROWS: rows[k] (3 addresses) 240 B
  for (int t = 0; t < 4; t++)
    for (int k = 0; k < 3; k++) bump(rows[k], 30);
}

static double *fresh(void) { return calloc(N, 8); }

int main(void) {
  one_name(fresh(), fresh());
  constant(fresh(), fresh(), fresh(), fresh());
  swap(fresh(), fresh());
  sections(fresh());
  temporaries();
  many();
}
