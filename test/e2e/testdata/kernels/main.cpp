// With other.cpp, 13 sites that each launch a kernel. The two kernels of TWO are one site.
#include "include/../include/layer.h"
#define TWO(x) _Pragma("omp target map(x)") x++; _Pragma("omp target map(x)") x--;

void other();

static void same_name(int x) {
#pragma omp target map(x)
  x++;
}

namespace {
template <class T> inline __attribute__((always_inline)) void inlined(T x) {
#pragma omp target map(x)
  x++;
}
} // namespace

int main() {
  int x = 0;
  same_name(x);
  other();
  inlined(1), inlined(2), inlined(1.0);
  TWO(x)
#pragma unroll
  for (int i = 0; i < 3; i++) {
#pragma omp target teams distribute parallel for \
    map(x)
    for (int j = 0; j < 1; j++) x++;
  }
  layer::forall(1, [=](int) {}), layer::forall(1, [=](int i) { (void)(i + x); });
  layer::forall(1, LAYER_LAMBDA(int) {});
  layer::Array<int, 2>()();
  [&] {
#pragma omp target map(x)
    x++;
  }();
#pragma omp parallel num_threads(1)
#pragma omp target map(x)
  x++;
}
