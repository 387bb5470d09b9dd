// Right programs that look wrong.
// RUN: %cc -g -fopenmp-version=51 %s -o %t -lstdc++ -lm && %observe %t && marked %t.trace %s
// RUN: %report --fail-on mistakes | FileCheck %s
// CHECK: and found no mistake.
// CHECK: a at right.cpp:34, a at right.cpp:40. If that is no deliberate restore
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <vector>

constexpr int N = 500;
#define CASE __attribute__((noinline)) static void
static volatile double sink;

CASE scratch() {
  std::vector<double> in(N, 1), work(N);
  double *a = in.data(), *w = work.data(), sum = 0;
#pragma omp target teams distribute parallel for map(to: a[0:N]) map(alloc: w[0:N]) reduction(+: sum)
  for (int i = 0; i < N; i++) w[i] = 2 * a[i], sum += w[i];
  std::fill(work.begin(), work.end(), 3);
  sink = sum + work[4];
}

CASE restores() {
  std::vector<double> in(N, 1);
  double *a = in.data(), sum = 0;
  for (int trial = 0; trial < 3; trial++) {
#pragma omp target map(to: a[0:N]) map(tofrom: sum)
    for (int i = 0; i < N; i++) sum += a[i] *= 2;
  }
  std::fill(in.begin(), in.end(), 5);
#pragma omp target data map(alloc: a[0:N])
  for (int trial = 0; trial < 3; trial++) {
#pragma omp target update to(a[0:N])
#pragma omp target map(tofrom: sum)
    for (int i = 0; i < N; i++) sum += a[i] *= 2;
  }
  sink = sum;
}

CASE same_on_both_sides() {
  std::vector<int> counts(N, 7);
  int *a = counts.data(), sum = 0;
#pragma omp target data map(to: a[0:N])
  {
#pragma omp target
    memset(a, 0, N * sizeof *a);
    memset(a, 0, N * sizeof *a);
#pragma omp target map(tofrom: sum)
    sum = a[3];
  }
  sink = a[4] + sum;
}

struct Field {
  double *now, *next, scale = 2;
  long calls = 0; // only the host uses it
  char name[8] = "field";
  double result = 0;
};

CASE members() {
  std::vector<double> u(N, 1), v(N);
  Field f{u.data(), v.data()};
#pragma omp target enter data map(to: f, f.now[0:N]) map(alloc: f.next[0:N])
  for (int step = 0; step < 4; step++) {
    f.calls++;
#pragma omp target
    {
      for (int i = 0; i < N; i++) f.next[i] = f.scale * f.now[i];
      f.result = f.next[0];
    }
    *(double *volatile *)&f.now = u.data(); // the device's pointer differs, and leads to the same data
    char line[32];
    snprintf(line, sizeof line, "%s", f.name); // the library loads the bytes after the string too
    sink = line[0] + (strchr(f.name, 'x') != nullptr) + (f.now != nullptr);
  }
#pragma omp target exit data map(from: f.next[0:N]) map(release: f.now[0:N])
#pragma omp target exit data map(delete: f)
  sink = f.next[3];
}

struct Padded {
  double x;
  char tag;
};

CASE padding() {
  std::vector<Padded> made(N), kept(N);
  Padded *p = made.data();
#pragma omp target map(from: p[0:N])
  for (int i = 0; i < N; i++) p[i].x = i, p[i].tag = 1;
  kept = made;
  Padded one = p[3];
  sink = kept[2].x + one.tag;
}

struct Row {
  int size;
  double *values;
};
#pragma omp declare mapper(Row r) map(r, r.values[0:r.size])

CASE mapper() {
  Row rows[4];
  for (Row &r : rows) r = {N, new double[N]()};
  for (Row &r : rows) {
#pragma omp target map(r)
    r.values[1] += 1;
  }
  for (Row &r : rows) sink = r.values[1], delete[] r.values;
}

CASE routines() {
  int host = omp_get_initial_device();
  std::vector<double> in(N, 1), out(N);
  auto *first = (double *)omp_target_alloc(8 * N, 0), *second = (double *)omp_target_alloc(16 * N, 1);
  omp_target_memcpy(first, in.data(), 4 * N, 0, 0, 0, host);
  omp_target_memcpy(second, first, 8 * N, 0, 0, 1, 0); // half of it is unset
  omp_target_memcpy(out.data(), second, 8 * N, 0, 0, host, 1);
  sink = out[1];
  double *a = in.data();
  omp_target_associate_ptr(a, second, 8 * N, 8 * N, 1);
#pragma omp target update to(a[0:N]) device(1)
#pragma omp target device(1)
  a[1] += 1;
#pragma omp target update from(a[0:N]) device(1)
  omp_target_disassociate_ptr(a, 1);
  sink = a[1];
  omp_target_free(first, 0), omp_target_free(second, 1);
}

#pragma omp declare target
int limits[4] = {1, 2, 3, 4}, *second_limit = limits + 1;
struct Counter {
  Counter() : step(int(std::sqrt(sizeof(long) / 2))) {}
  int step;
} counter;
#pragma omp end declare target

CASE own_memory_of_kernels() {
  double sum = 0, copied[N] = {1};
  int offset = 1;
  auto lambda = [&](int i) { return i + offset; };
#pragma omp target teams distribute parallel for firstprivate(copied) reduction(+: sum)
  for (int i = 0; i < 8; i++) {
    double local[16], *heap = (double *)malloc(64);
    local[i] = heap[1] = std::exp(copied[0]) + *second_limit + counter.step + lambda(i);
    sum += local[i] + heap[1];
    free(heap);
    if (i == 3) printf("a kernel prints %d\n", i);
  }
  sink = sum + *second_limit + counter.step;
}

CASE drops_local() {
  double local[N] = {0};
#pragma omp target map(to: local)
  local[N / 2] = 1;
  throw std::runtime_error("leaves its frame");
}

CASE reads_own_frame() {
  volatile char bytes[16 * N];
  for (auto &byte : bytes) sink = byte;
}

CASE waits() {
  std::vector<double> u(N, 1), v(N, 1);
  double *a = u.data(), *b = v.data();
#pragma omp taskgroup
#pragma omp task
#pragma omp target map(a[0:N], b[0:N]) nowait
  a[0] += b[0];
  sink = a[0];
#pragma omp target map(a[0:N], b[0:N]) nowait
  a[0] += b[0];
  sink = b[0]; // nothing changes it
#pragma omp taskwait
#pragma omp target data map(to: a[0:N])
  {
    for (int part = 0; part < 4; part++) {
#pragma omp target nowait depend(out: a[100 * part])
      for (int i = 0; i < 100; i++) a[100 * part + i] += 1;
#pragma omp target update from(a[100 * part:100]) nowait depend(inout: a[100 * part])
    }
#pragma omp task depend(in: a[0])
    sink = a[1];
#pragma omp target depend(in: a[100]) map(b[0:N])
    b[0] = a[100];
    sink = a[101];
#pragma omp taskwait
  }
  int tickets = 0;
#pragma omp target data map(tickets)
  {
    for (int i = 0; i < 2; i++) {
#pragma omp target map(tickets) nowait
#pragma omp atomic
      tickets++;
    }
#pragma omp taskwait
  }
#pragma omp parallel num_threads(3)
  {
    double *own = a + 100 * omp_get_thread_num();
#pragma omp target map(own[0:100]) nowait
    own[0] += 1;
#pragma omp barrier
    sink = a[0] + a[100];
#pragma omp barrier
#pragma omp target map(own[0:100]) nowait
    own[0] += 1;
  }
  sink = a[0];
}

int main() {
  printf("the host has printed\n");
  scratch(), restores(), same_on_both_sides(), members(), padding(), routines(), own_memory_of_kernels();
  try {
    drops_local();
  } catch (const std::exception &) {
    reads_own_frame();
  }
  std::thread(scratch).join();
  waits();
  mapper(); // LLVM leaves its structures mapped, and would abort at a later array there
  static double kept[N]; // what is mapped at the exit is a leak, and no mistake
  double local[N] = {0};
#pragma omp target enter data map(to: kept, local)
}
