// Each function has one way to repeat a mapping. MODE 1 takes the paths that omptel does not see.
// ADDS #pragma omp target data map(to: table[0:n])
// ADDS #pragma omp target data map(tofrom: p[0:n], q[0:n])
// ADDS #pragma omp target data map(tofrom: u[0:n]) map(to: source[0:(source!=0)*n])
// ADDS #pragma omp target update from(u[n/2:1])
// ADDS #pragma omp target data map(tofrom: kept[0:n]) map(to: scratch[0:n])
// ADDS #pragma omp target teams distribute parallel for map(to: x[0:n], y[0:n]) map(from: sum[0:n])
// SAYS rows: left as it is, because a kernel changes it
// SAYS u: guarded by updates at loops.c:68, loops.c:79
#include <stdio.h>
#include <stdlib.h>

static int n, steps, mode;

static long *filled(int by) {
  long *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = i * by % 11;
  return a;
}

static void show(const char *name, const long *a) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * (i % 3 + 1);
  printf("%s %ld\n", name, sum);
}

static void only_the_table_stays(void) {
  long *table = filled(1), *input = filled(2), total = 0;
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) input[i] = t + i;
#pragma omp target teams distribute parallel for map(to: table[0:n], input[0:n]) reduction(+: total)
    for (int i = 0; i < n; i++) total += table[i] * input[i];
  }
  printf("%ld\n", total);
}

static void advance(const long *in, long *out, int length) {
#pragma omp target teams distribute parallel for map(to: in[0:length]) map(from: out[0:length])
  for (int i = 0; i < length; i++) out[i] = in[i] + 1;
}

static void swapped(void) {
  long *p = filled(3), *q = filled(4);
  for (int t = 0; t < steps; t++) {
    advance(p, q, n);
    long *old = p;
    p = q;
    q = old;
  }
  show("swapped", p);
}

static void force(long *u, long *source, int length) {
  int n = length;
  for (int t = 0; t < steps; t++) {
#pragma omp target map(tofrom: u[0:n])
    for (int i = 0; i < n; i++) u[i] += 1;
    if (source) {
#pragma omp target map(tofrom: u[0:n]) map(to: source[0:n])
      for (int i = 0; i < n; i++) u[i] += source[i];
    }
  }
}

static struct { long *field; } state;

static void checkpoint(int t) {
  if (mode && t % 2) show("checkpoint", state.field);
}

static void rare_paths(void) {
  long *u = filled(5);
  state.field = u;
  for (int t = 0; t < steps; t++) {
#pragma omp target map(tofrom: u[0:n])
    for (int i = 0; i < n; i++) u[i] += t;
    checkpoint(t);
    if (!mode) printf("%ld\n", u[n / 2] - u[1]);
    if (mode) u[t] = -1;
    if (mode && t == 3) return;
  }
  show("end", u);
}

static void restored(void) {
  long *rows = filled(6), last = 0;
  for (int t = 0; t < steps; t++) {
#pragma omp target map(to: rows[0:n]) map(from: last)
    last = ++rows[1];
  }
  printf("%ld\n", last);
}

static void smooth(long *a) {
#pragma omp target map(tofrom: a[0:n])
  for (int i = 0; i < n; i++) a[i] = a[i] / 2 + 3;
}

static void extends_a_region(void) {
  long *kept = filled(7), *scratch = filled(8);
#pragma omp target data map(tofrom: kept[0:n])
  for (int t = 0; t < steps; t++) {
    smooth(kept);
    smooth(scratch);
  }
  show("kept", kept);
}

static void once(void) {
  long *x = filled(9), *y = filled(10), *sum = calloc(n, sizeof *sum);
#pragma omp target teams distribute parallel for map(tofrom: x[0:n], y[0:n], sum[0:n])
  for (int i = 0; i < n; i++) sum[i] = x[i] + y[i];
  show("sum", sum);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);
  only_the_table_stays();
  swapped();
  long *u = filled(2), *source = mode ? NULL : filled(3);
  force(u, source, n);
  show("forced", u);
  rare_paths();
  restored();
  extends_a_region();
  once();
}
