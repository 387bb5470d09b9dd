// Each function has one mistake, which gives one finding.
// RUN: %cc -g -O1 -fopenmp-version=51 %s -o %t && %observe %t && marked %t.trace %s
// RUN: not %report --fail-on mistakes 2>&1 | FileCheck %s
// CHECK: failing because of --fail-on ignored_map
// CHECK: failing because of --fail-on missing_wait
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 600 };
#define CASE __attribute__((noinline)) static void
static volatile double sink;
static volatile int n = N;

static double *filled(double value) {
  double *a = malloc(N * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = value;
  return a;
}

CASE to_only(void) {
  double *a = filled(1);
#pragma omp target teams distribute parallel for map(to: a[0:N])
  for (int i = 0; i < N; i++) a[i] = i + 2;
  sink = a[3]; // WRONG stale_host_data a written=-1 directive=-2 "dropped" "with to" "Map it with tofrom" "It also shows at"
  sink = a[40];
  free(a);
}

CASE by_library(void) {
  double *a = filled(1), *b = filled(1), *c = filled(1), *d = filled(1);
  FILE *out = fopen("/dev/null", "w");
#pragma omp target data map(to: a[0:N], b[0:N], c[0:N], d[0:N])
  {
#pragma omp target
    for (int i = 0; i < N; i++) a[i] = b[i] = c[i] = d[i] = 7;
    fwrite(a, sizeof *a, 2, out);                   // WRONG stale_host_data a written=-1 "in fwrite" "update from(a[0:N])"
    sink = (double)write(fileno(out), b, 8 * N);    // WRONG stale_host_data b "in write"
    sink = memcmp(c + 8, filled(1), 8 * (size_t)n / 2); // WRONG stale_host_data c
    omp_target_memcpy(a, d, 8, 0, 0, omp_get_initial_device(), omp_get_initial_device()); // WRONG stale_host_data d
  }
  fclose(out);
}

CASE present_already(void) {
  double *a = filled(1), *b = filled(1), sum = 0;
#pragma omp target enter data map(to: a[0:N], b[0:N])
  a[5] = 2;
#pragma omp target map(to: a[0:N]) map(tofrom: sum)
  sum = a[5]; // WRONG stale_device_data a written=-2 directive=-1 "copied nothing" "update to(a[0:N])"
#pragma omp target map(tofrom: b[0:N])
  b[1] = 3;
  sink = b[1]; // WRONG stale_host_data b written=-1 directive=-2 "copied nothing back"
#pragma omp target exit data map(from: a[0:N]) map(delete: b[0:N])
  sink = a[5]; // the copy has lost the host's write, for the same cause
}

CASE result_passed_on(void) {
  double *flux = filled(0), *u = filled(1);
#pragma omp target map(to: flux[0:N])
  for (int i = 0; i < N; i++) flux[i] = i + 1;
#pragma omp target map(to: flux[0:N]) map(tofrom: u[0:N])
  u[9] += flux[9]; // WRONG stale_host_data flux written=-2 directive=-3
}

CASE never_set(void) {
  double a[N], *b = filled(1), *c = omp_target_alloc(8 * N, 0), sum = 0;
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp target map(alloc: a) map(tofrom: sum)
  sum = a[300]; // WRONG unset_device_data a written=-2 directive=-1 "with alloc"
#pragma omp target map(from: b[0:N])
  for (int i = 1; i < N; i++) b[i] = 2;
  sink = b[0]; // WRONG unset_device_data b directive=-2 "tofrom"
#pragma omp target is_device_ptr(c) map(tofrom: sum)
  sum = c[2]; // WRONG unset_device_data - directive=-8 "allocated them"
  omp_target_free(c, 0);
}

CASE overwritten(void) {
  double *a = filled(1), *b = filled(1), *c = filled(1);
#pragma omp target data map(a[0:N])
  a[1] = 2;
  sink = a[1]; // WRONG lost_host_write a written=-1 directive=-2
#pragma omp target data map(to: b[0:N], c[0:N])
  {
#pragma omp target
    b[1] = c[1] = 5;
#pragma omp target update to(b[0:N])
    sink = b[1]; // WRONG lost_host_write b written=-2 directive=-1 "other way"
    c[0] = 9;
#pragma omp target update to(c[0:N])
#pragma omp target
    c[2] = c[1]; // WRONG lost_host_write c written=-6 directive=-2
  }
}

static double table[16];

CASE sections(void) {
  double *a = filled(1), *b = filled(1), *c = omp_target_alloc(80, 0), sum = 0;
#pragma omp target map(to: a[100:10]) map(tofrom: sum)
  sum = a[3]; // WRONG out_of_section a directive=-1 "bytes -776 to -769"
#pragma omp target enter data map(alloc: b[0:N + 1]) // WRONG out_of_section b "beyond its allocation"
#pragma omp target exit data map(delete: b[0:N + 1])
  double *all = table;
#pragma omp target enter data map(alloc: all[0:17]) // WRONG out_of_section all "bytes 128 to 135"
#pragma omp target exit data map(delete: all[0:17])
#pragma omp target is_device_ptr(c)
  c[10] = 1; // WRONG out_of_section - "Allocate more"
  omp_target_free(c, 0);
#pragma omp target is_device_ptr(c) map(tofrom: sum)
  sum = c[4]; // WRONG out_of_section - directive=-2 "ended"
}

struct holder {
  double *data;
};

CASE pointers(void) {
  double *a = filled(1), local[8] = {0}, *on_stack = local, *b = filled(1);
  struct holder h = {filled(1)};
#pragma omp target
  a[2] = 1; // WRONG host_pointer a directive=-1
#pragma omp target map(h)
  h.data[1] = 1; // WRONG host_pointer - "allocated at"
#pragma omp target
  on_stack[1] = 1; // WRONG host_pointer on_stack
#pragma omp target data map(b[0:N]) use_device_ptr(b)
  sink = b[0]; // WRONG device_pointer b
}

CASE written_while_mapped(void) {
  double *a = filled(1), sum = 0;
#pragma omp target data map(alloc: a[0:N])
  {
    a[7] = 2;
#pragma omp target map(tofrom: sum)
    sum = a[7]; // WRONG unset_device_data a written=-2 "mapped before that write" "update to(a[0:N])"
  }
}

CASE short_update(void) {
  double *a = filled(1);
#pragma omp target data map(to: a[0:N])
  {
#pragma omp target
    for (int i = 0; i < N; i++) a[i] = 2;
#pragma omp target update from(a[0:N - 1])
    sink = a[N - 1]; // WRONG stale_host_data a written=-2 "does not reach those bytes"
  }
}

CASE leaves_local_mapped(void) {
  double local[N] = {0};
#pragma omp target enter data map(alloc: local)
} // WRONG freed_while_mapped local directive=-1 "function returned"

CASE frees_first(void) {
  double *a = filled(1), *b = filled(1);
#pragma omp target enter data map(to: a[0:N], b[0:N])
  free(a); // WRONG freed_while_mapped a directive=-1 "It also shows at"
  free(b);
#pragma omp target exit data map(delete: a[0:N], b[0:N])
}

CASE other_device(void) {
  double *a = filled(1), sum = 0;
#pragma omp target data map(to: a[0:N]) device(1)
#pragma omp target data map(to: a[0:N]) device(2)
  {
#pragma omp target device(1)
    a[0] = 2;
#pragma omp target device(2) map(tofrom: sum)
    sum = a[0]; // WRONG stale_device_data a written=-2 "on device 2, but its newer value is on device 1"
  }
}

#pragma omp declare target
double gain = 1, total;
#pragma omp end declare target

CASE globals(void) {
  gain = 2; // before the image has been loaded
#pragma omp target
  total = gain; // WRONG stale_device_data gain written=-2 "declare target"
  sink = total; // WRONG stale_host_data total written=-1
}

CASE waits(void) {
  double *a = filled(1), *b = filled(1), *c = filled(1), *d = filled(1);
#pragma omp target map(a[0:N]) nowait
  a[0] = 2;
  usleep(1000);
  sink = a[0]; // WRONG missing_wait a written=-2 directive=-3
#pragma omp target map(to: b[0:N]) nowait
  b[0] = 5;
  b[1] = 2; // WRONG missing_wait b directive=-2
#pragma omp taskwait
#pragma omp target data map(to: c[0:N])
  {
#pragma omp target nowait
    c[0] = 2;
#pragma omp target update from(c[0:N]) // WRONG missing_wait c written=-1 directive=-2
#pragma omp taskwait
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out: a[0])
    a[0] = 3;
#pragma omp target map(a[0:N]) depend(inout: a[0]) nowait
    a[0]++;
#pragma omp target map(d[0:N]) depend(in: a[0]) depend(out: d[0]) nowait
    d[0] = 4;
#pragma omp taskwait depend(in: a[0])
    sink = a[0];
    sink = d[0]; // WRONG missing_wait d directive=-4
  }
}

CASE threads(void) {
  double *a = filled(1);
#pragma omp target map(to: a[0:N])
  a[N - 1] = 2;
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < N; i++) sink = a[i]; // WRONG stale_host_data a written=-2 "called from main"
}

int main(void) {
  globals(), to_only(), by_library(), present_already(), result_passed_on(), never_set(), overwritten();
  written_while_mapped(), short_update(), sections(), pointers();
  frees_first(), other_device(), waits(), threads(), leaves_local_mapped();
}
