// Members, vectors, and reads that a constructor or a lambda hides. MODE 1 takes the paths that omptel does not see.
// ADDS auto *field_data = field.data();
// ADDS #pragma omp target data map(tofrom: grid.cells[0:grid.count])
// ADDS #pragma omp target enter data map(to: values[0:size])
// ADDS #pragma omp target exit data map(release: values[0:size])
#include <cstdio>
#include <cstdlib>
#include <vector>

static void bump(std::vector<long> &v) {
  long *p = v.data();
  int length = v.size();
#pragma omp target map(tofrom: p[0:length])
  for (int i = 0; i < length; i++) p[i] += i;
}

struct Snapshot {
  Snapshot(const std::vector<long> &v) { printf("snapshot %ld\n", v[7]); }
};

struct Grid {
  long *cells;
  int count;
  long &operator()(int i) { return cells[i]; }
  void relax() {
    long *c = cells;
    const int length = count;
#pragma omp target map(tofrom: c[0:length])
    for (int i = 0; i < length; i++) c[i] += 2;
  }
};

class Hidden {
  long *values;
  int size;

 public:
  Hidden(int n) : size(n) { values = new long[n](); }
  ~Hidden() { delete[] values; }
  void step() {
    long *v = values;
    int n = size;
#pragma omp target map(tofrom: v[0:n])
    for (int i = 0; i < n; i++) v[i] += 3;
  }
  void print() const {
    for (int i = 0; i < size; i += 90) printf("%ld\n", values[i]);
  }
};

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  int n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);
  std::vector<long> field(n, 1);
  auto peek = [&] { printf("peek %ld\n", field[3]); };
  for (int t = 0; t < steps; t++) {
    bump(field);
    if (t % 4 == 3) Snapshot s(field);
    bump(field);
    if (mode) peek();
  }
  printf("%ld\n", field[5]);

  Grid grid{new long[n](), n};
  for (int t = 0; t < steps; t++) {
    grid.relax();
    if (mode) grid(t) += grid(t + 1);
  }
  printf("%ld\n", grid(1));

  Hidden hidden(n);
  for (int t = 0; t < steps; t++) {
    hidden.step();
    if (mode) hidden.print();
  }
  hidden.print();
}
