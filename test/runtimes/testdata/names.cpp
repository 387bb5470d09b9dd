// Functions of C++: a template's instances, and a method in a namespace.
namespace solver {
struct Grid {
  double cells[100];
  __attribute__((noinline)) void smooth() {
    double *u = cells;
    // SITE target in solver::Grid::smooth < main: 1 times, kernels 1, to 1/800, from 1/800, allocs 1, frees 1
#pragma omp target map(tofrom : u[0 : 100])
    u[0]++;
  }
};
} // namespace solver

template <typename T> __attribute__((noinline)) void fill(T *data) {
  // SITE target in fill<double> < main: 1 times, kernels 1, from 1/80, allocs 1, frees 1
  // SITE target in fill<float> < main: 1 times, kernels 1, from 1/40, allocs 1, frees 1
#pragma omp target map(from : data[0 : 10])
  for (int i = 0; i < 10; i++) data[i] = 1;
}

int main() {
  static solver::Grid grid;
  float narrow[10];
  fill(grid.cells);
  fill(narrow);
  grid.smooth();
}
