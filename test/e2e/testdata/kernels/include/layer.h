// A portability layer, as a header that two files include.
#define LAYER_LAMBDA [=]

namespace layer {
template <class F> void forall(int n, F f) {
#pragma omp target firstprivate(f)
  for (int i = 0; i < n; i++) f(i);
}

template <class T, int N> struct Array {
  T values[N];
  Array() {
#pragma omp target map(from : values)
    values[0] = 0;
  }
  void operator()() {
#pragma omp target map(values)
    values[0]++;
  }
};
} // namespace layer
