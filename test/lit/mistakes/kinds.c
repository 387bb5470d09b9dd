// Each mistake is found, and its remedy, pasted where it says, gives the right result and no finding.
// RUN: %cc -g %s -o %t && rm -rf %t.trace && omptel run -q --check -o %t.trace %t | FileCheck %s --check-prefix=WRONG
// RUN: mistakes %t.trace | FileCheck %s --implicit-check-not=line= --implicit-check-not=warning
// RUN: mistakes %t.trace %s > %t.fixed.c && %cc -g %t.fixed.c -o %t && rm -rf %t.trace
// RUN: env OMPTEL_CHECK=1 omptel run -q -o %t.trace %t | FileCheck %s --check-prefix=RIGHT
// RUN: mistakes %t.trace | diff - <(echo end)
// WRONG: 0 0 0 0 0 1 0 1 0 0
// RIGHT: 5 3 4 7 6 2 9 8 2 1
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp declare target
int limits[64];
#pragma omp end declare target

int global(void) {
  int seen;
  limits[0] = 5;
  // FIX ignored_map limits
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=1 limits: {{.*}}(it is declare target), although the host had changed it since the program began
#pragma omp target enter data map(to : limits)
#pragma omp target map(from : seen)
  seen = limits[0];
  return seen;
}

int nested(void) {
  int a[8] = {0}, seen;
#pragma omp target enter data map(to : a)
  a[1] = 3;
  // FIX ignored_map a
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=1 a: {{.*}}(mapped at kinds.c:[[@LINE-3]]), {{.*}}since the copy at kinds.c:[[@LINE-3]], in its byte 4.
#pragma omp target data map(to : a)
  // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 a:
#pragma omp target map(from : seen)
  seen = a[1];
#pragma omp target exit data map(delete : a)
  return seen;
}

int never_filled(void) {
  int b[8] = {4}, seen;
#pragma omp target enter data map(alloc : b)
  // FIX ignored_map b
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=32 b: {{.*}}had never been copied
#pragma omp target enter data map(to : b)
#pragma omp target map(from : seen)
  seen = b[0];
#pragma omp target exit data map(delete : b)
  return seen == 4 ? 4 : 0;
}

int held(void) {
  int c[8] = {0};
#pragma omp target enter data map(to : c)
#pragma omp target enter data map(to : c)
#pragma omp target
  c[2] = 7;
  // FIX ignored_map c
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=1 c: This map copied nothing back, {{.*}}(mapped at kinds.c:[[@LINE-5]])
#pragma omp target exit data map(from : c)
#pragma omp target exit data map(release : c)
  return c[2];
}

int in_loop(int n) {
  int *d = calloc(n, sizeof *d), sum = 0;
#pragma omp target data map(to : d[0:n])
  for (int step = 0; step < 4; step++) {
    d[n - 1] = step;
    // FIX stale_device_data d[0:n]
    // CHECK: stale_device_data line=[[@LINE+1]] count=3 bytes=3 d[0:n]: {{.*}}in its byte 399996. omptel cannot see whether the kernel read
#pragma omp target map(tofrom : sum)
    sum += d[n - 1];
  }
  free(d);
  return sum;
}

int half_updated(void) {
  char e[100] = {0};
  int sum;
#pragma omp target data map(to : e)
  {
    memset(e, 1, sizeof e);
#pragma omp target update to(e[0:60])
    // FIX stale_device_data e
    // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=40 e: {{.*}}between its bytes 60 and 99.
#pragma omp target map(from : sum)
    sum = e[0] + e[99];
  }
  return sum;
}

int overwritten(void) {
  int f[8] = {0};
  // CHECK: lost_host_write line=[[@LINE+1]] count=1 bytes=1 f: {{.*}}in its byte 12.
#pragma omp target data map(tofrom : f)
  {
    f[3] = 9;
    // FIX lost_host_write f
  }
  return f[3];
}

int overwritten_later(void) {
  int g[8] = {1};
#pragma omp target enter data map(to : g)
  g[0] = 8;
  // FIX lost_host_write g[0:2]
  // CHECK: lost_host_write line=[[@LINE+1]] count=1 bytes=1 g[0:2]:
#pragma omp target update from(g[0:2]) nowait
#pragma omp taskwait
#pragma omp target exit data map(delete : g)
  return g[0];
}

int member(void) {
  struct { int used, unused; } s = {0};
  int seen;
#pragma omp target data map(to : s)
  {
    s.used = s.unused = 2;
    // FIX stale_device_data s.used
    // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 s.used:
#pragma omp target map(from : seen) map(to : s.used)
    seen = s.used;
  }
  return seen;
}

int deferred(void) {
  int h[8] = {0}, seen;
#pragma omp target data map(to : h)
  {
    h[0] = 1;
    // FIX stale_device_data h
    // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 h:
#pragma omp target map(from : seen) nowait
    seen = h[0];
#pragma omp taskwait
  }
  return seen;
}

int main(void) {
  int results[] = {global(),       nested(),      never_filled(),      held(),   in_loop(100000),
                   half_updated(), overwritten(), overwritten_later(), member(), deferred()};
  for (int i = 0; i < 10; i++) printf("%d ", results[i]);
}
