// Names that are not simply those of a construct's first items.
// RUN: %cc -g %s -o %t -lstdc++ && rm -rf %t.trace
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 omptel run -q --names -o %t.trace %t && %dump | FileCheck %s
// RUN: %report | FileCheck %s --check-prefix=REMEDY
#include <atomic>
#include <omp.h>

struct Vector {
  int n;
  double *values;
};
#pragma omp declare mapper(Vector v) map(v, v.values[0:v.n])

static void mapper() {
  Vector pair[2] = {{1000, new double[1000]()}, {500, new double[500]()}};
  // CHECK: target mapper
  // CHECK-NEXT: alloc {{.*}}bytes=32 variable=pair[0:2]]
  // CHECK: alloc {{.*}}bytes=8000 variable=v.values[0:v.n]]
  // CHECK: alloc {{.*}}bytes=4000 variable=v.values[0:v.n]]
  // CHECK: copy from device {{.*}}bytes=8000 {{.*}}variable=v.values[0:v.n]]
#pragma omp target map(tofrom: pair[0:2])
  pair[0].values[0]++;
}

static void strided() {
  double *wave = new double[64](), *echo = new double[64]();
#pragma omp target enter data map(to: wave[0:64], echo[0:64])
  // CHECK: update strided
  // CHECK-NEXT: copy from device {{.*}}variable=wave[0:2:4]]
  // CHECK: copy from device {{.*}}variable=echo[0:3:2]]
#pragma omp target update from(wave[0:2:4], echo[0:3:2])
}

struct Mesh {
  double table[10000], dt;
  void step() {
    // CHECK: target Mesh::step
    // CHECK-NEXT: alloc {{.*}}bytes=80008 variable="this->dt, this->table"]
    // REMEDY: this->dt, this->table
#pragma omp target
    table[0] += dt;
  }
};

#define EIGHT(m, p) m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7)
#define SEVENTY_TWO(m) EIGHT(m, a) EIGHT(m, b) EIGHT(m, c) EIGHT(m, d) EIGHT(m, e) EIGHT(m, f) EIGHT(m, g) EIGHT(m, h) EIGHT(m, i)
#define DECLARE(name) static int name;
#define LIST(name) name,

static void many() {
  SEVENTY_TWO(DECLARE)
  static int last;
  // CHECK: enter data many
  // CHECK-COUNT-72: alloc {{.*}}variable={{[a-i][0-7]}}]
  // CHECK: alloc {{.*}}variable=last]
#pragma omp target enter data map(to: SEVENTY_TWO(LIST) last)
#pragma omp target exit data map(delete: SEVENTY_TWO(LIST) last)
}

// The kernel's taskyield runs the other region, before its own data comes back.
static void nested() {
  int *outer = new int(), *inner = new int();
  std::atomic<bool> done(false);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target nowait map(tofrom: inner[0:1])
    inner[0]++;
#pragma omp target map(tofrom: outer[0:1])
    {
#pragma omp taskyield
      outer[0]++;
    }
    done = true;
  } else {
    while (!done) continue;
  }
  // CHECK-DAG: copy from device {{.*}}variable=inner[0:1]]
  // CHECK-DAG: copy from device {{.*}}variable=outer[0:1]]
}

int main() {
  mapper();
  strided();
  Mesh *mesh = new Mesh();
  for (int i = 0; i < 5; i++) mesh->step();
  many();
  nested();
}
