// Two loops repeat a template's kernel on the memory of vectors.
#include <cstdio>
#include <vector>

template <class T> void axpy(T a, const T *x, T *y, int n) {
#pragma omp target map(to : x[0:n]) map(tofrom : y[0:n])
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

int main() {
  const int size = 2048;
  std::vector<double> xs(size, 1), ys(size, 2);
  double *in = xs.data(), *out = ys.data();
  for (int round = 0; round < 4; round++)
    for (int t = 0; t < 5; t++) axpy(0.5, in, out, size);
  std::printf("%g\n", ys[7]);
}
