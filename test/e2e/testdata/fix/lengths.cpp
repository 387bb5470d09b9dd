// What is equal, or the array's alone, only in this run. MODE 1 shows the difference.
// ADDS #pragma omp target data map(tofrom: u[0:n+ghosts], half[0:n])
// ADDS #pragma omp target data map(to: kept[0:n], u[0:n])
// ADDS #pragma omp target enter data map(to: values[0:size])
#include <cstdio>
#include <cstdlib>

static int n, steps, mode;

static void step(long *a, int length) {
#pragma omp target map(tofrom: a[0:length])
  for (int i = 0; i < length; i++) a[i] += i + 1;
}

static void print_if(bool wanted, const long *a) {
  if (!wanted) return;
  long sum = 0;
  for (int i = 0; i < n / 2; i++) sum += a[i];
  printf("%ld\n", sum);
}

static void lengths() {
  int ghosts = 2 * mode;
  long *u = new long[n + ghosts](), *half = new long[n]();
  for (int t = 0; t < steps; t++) {
    step(u, n);
    step(u, n + ghosts);
    step(half, n / 2);
    if (mode) step(half, n);
  }
  print_if(true, u);
  print_if(true, half);
}

static void shared_helper() {
  long *u = new long[n](), *kept = new long[n]();
#pragma omp target data map(to: kept[0:n])
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < 3; k++) step(u, n);
    print_if(mode, u);
    if (mode) {
      kept[1] = t + 5;
      print_if(true, kept);
#pragma omp target update to(kept[0:n])
    }
    step(kept, n);
  }
}

static void descend(long **levels, int level, int depth) {
  step(levels[level], n);
  if (level + 1 < depth) descend(levels, level + 1, depth);
}

static void recursion() {
  int depth = mode ? 1 : 2;
  long *levels[3] = {nullptr, (long *)8, (long *)8};
  for (int i = 0; i < depth; i++) levels[i] = new long[n]();
  for (int t = 0; t < steps; t++) descend(levels, 0, depth);
  print_if(true, levels[depth - 1]);
}

class Field {
  long *values;
  int size;

 public:
  Field(int length) : size(length) { values = new long[length](); }
  ~Field() { delete[] values; }
  void set(int i, long value) { values[i] = value; }
  void add(const Field &other) {
    long *to = values, *from = other.values;
    int length = size;
#pragma omp target map(tofrom: to[0:length]) map(to: from[0:length])
    for (int i = 0; i < length; i++) to[i] += from[i];
  }
  void print() const { print_if(true, values); }
};

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);
  lengths(), shared_helper(), recursion();
  Field a(n), b(n);
  a.set(3, 1);
  for (int t = 0; t < steps; t++) {
    b.add(a);
    a.add(b);
    if (mode) b.set(2, t);
  }
  a.print();
}
