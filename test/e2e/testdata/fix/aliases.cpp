// Ways to an array that the run does not take, or takes to another. MODE 1 leads them to this one.
// ADDS #pragma omp target update from(watched[3:1])
// ADDS #pragma omp target data map(tofrom: now.a[0:64])
// SAYS moved: left as it is, because aliases.cpp:21 may free it or move it
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

static int n, steps, mode;
static long *at_exit;

static void step(long *a, int length) {
#pragma omp target map(tofrom: a[0:length])
  for (int i = 0; i < length; i++) a[i] += i + 1;
}

static void grow(long **a) {
  *a = (long *)realloc(*a, (n + 50000) * sizeof **a);
}

struct Probe { long *where; };
struct State { long a[64]; int time; };
struct Observer {
  virtual void see() {}
  virtual ~Observer() {}
};
struct Printer : Observer {
  const long *data;
  Printer(const long *p) : data(p) {}
  void see() override {
    printf("virtual %ld\n", data[2]);
  }
};
struct Scope {
  const long *kept;
  ~Scope() {
    if (mode) printf("scope %ld\n", kept[4]);
  }
};

static void by_pointers() {
  long *u = new long[n](), *other = new long[n](), *watched = u;
  if (!mode) watched = other;
  Probe probe = {u + 1};
  std::unique_ptr<Observer> observer = std::make_unique<Observer>();
  if (mode) observer = std::make_unique<Printer>(u);
  for (int t = 0; t < steps; t++) {
    Scope scope{u};
    step(u, n);
    printf("%ld\n", watched[3]);
    step(u, n);
    if (mode) probe.where[1] = t;
    observer->see();
    step(u, n);
  }
  printf("%ld\n", u[2]);
}

static void by_libraries() {
  long *u = new long[n](), halo[2] = {7, 8};
  std::vector<std::function<void()>> hooks;
  if (mode) hooks.push_back([&] { u[5] = 0; });
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < 4; k++) step(u, n);
    memcpy(u, halo, mode * sizeof halo);
    step(u, n);
    for (auto &hook : hooks) hook();
  }
  printf("%ld %ld\n", u[1], u[5]);
}

static void as_a_whole() {
  State now = {}, saved = now;
  long *moved = (long *)calloc(n, sizeof *moved);
  for (int t = 0; t < steps; t++) {
    step(now.a, 64);
    step(moved, n);
    if (mode && t == 2) saved = now;
    if (mode && t == 3) grow(&moved);
  }
  printf("%ld %ld %ld\n", now.a[1], saved.a[1], moved[1]);
}

static void report() { printf("at exit %ld\n", at_exit[1]); }

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);
  by_pointers(), by_libraries(), as_a_whole();
  at_exit = new long[n]();
  atexit(report);
  for (int t = 0; t < steps; t++) {
    step(at_exit, n);
    switch (mode * t) {
    case 4:
      exit(0);
    }
  }
}
