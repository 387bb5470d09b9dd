template <class F> void each(int n, F f) {
#pragma omp target teams distribute parallel for if(ns::large(n))
  for (long i = 0; i < 1'000'000 && i < 0xFF'FF; ++i) f(i);
}
int main() {
  each(n, /*@*/[=](int i) { a[i] = b->c[i] * 1'0.5e+1; /* } */ });
  each(n, /*@*/[v = T{1}](T t = {}) mutable -> std::pair<int, std::vector<int>> {
    g('}', "\"}", u8"é", R"x(")} ;
#pragma omp target
)x", LR"(})"); // }
    return größe; \
  });
  each(n, /*@*/KOKKOS_LAMBDA(int i) { a[i] = 0; });
  /*@*/FORALL(i, { a[i] = 1; }) x = 1;
  /*@*/FILL(a, 0);
#pragma omp target
  g([] { y = R"--(a)" b)--"; }, 1);
  if (call(a, b)) {
    x = a <=> b;
  }
}
