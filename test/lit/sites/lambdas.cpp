// A lambda's kernel is shown at the lambda, and the pragma stays in the attributes.
// RUN: %cc -g %s -o %t -lstdc++ && %trace OMPTEL_STACKS=1 %t
// RUN: %dump | FileCheck %s --implicit-check-not='$_' --implicit-check-not='{lambda' --implicit-check-not='(lambda at'
// RUN: %report --format json | FileCheck %s --check-prefix=JSON
// RUN: %cc %s -o %t -lstdc++ && %trace OMPTEL_STACKS=1 %t
// RUN: %dump | FileCheck %s --check-prefix=BARE --implicit-check-not='$_' --implicit-check-not='{lambda'
// BARE-COUNT-2: target lambda in Mesh::relax {{.*}}+0x
volatile int work;
#pragma omp declare target(work)

namespace layer {
template <class F> void forall(int n, F f) {
  // JSON: "line": [[@LINE+2]],
  // JSON-NEXT: "function": "layer::forall
#pragma omp target firstprivate(f)
  for (int i = 0; i < n; i++) f(i);
}

// As in Kokkos, the lambda is inside a template argument of a class.
template <class F> struct Wrapped {
  F f;
  void operator()(int i) const { f(i); }
};
template <class Policy, class F> struct ParallelFor {
  F f;
  void execute(int n) const {
    F body = f;
#pragma omp target firstprivate(body)
    for (int i = 0; i < n; i++) body(i);
  }
};
template <class F> void parallel_for(int n, F f) { ParallelFor<int, Wrapped<F>>{{f}}.execute(n); }

// The layer's own lambda calls the user's.
template <class F> void forall2(int n, F f) {
  forall(n * n, [=](int i) { f(i / n, i % n); });
}
} // namespace layer

struct Mesh {
  void relax(int n) const {
    // CHECK: target lambda in Mesh::relax lambdas.cpp:[[@LINE+2]] {{.*}}stacktrace="layer::ParallelFor::execute lambdas.cpp:28 < layer::parallel_for lambdas.cpp:32 < Mesh::relax lambdas.cpp:[[@LINE+2]]
    // CHECK: kernel lambda in Mesh::relax lambdas.cpp:[[@LINE+1]]
    layer::parallel_for(n, [=](int) { work++; });
    // CHECK: target lambda in Mesh::relax lambdas.cpp:[[@LINE+1]]
    layer::parallel_for(n, [=](int) { work++; });
  }
};

template <unsigned long N> void step(int n) {
  // CHECK: target lambda in step<4> lambdas.cpp:[[@LINE+1]]
  layer::forall2(n, [=](int, int) { work++; });
  // CHECK: target lambda in step<4> lambdas.cpp:[[@LINE+1]]
  layer::forall(n, [=](auto) { work++; });
}

// A template of the user's is no part of the layer.
template <class F> void solve(F source) {
  // CHECK: target lambda in solve lambdas.cpp:[[@LINE+1]]
  layer::forall(1, [=](int i) { source(i); });
}

int main() {
  Mesh().relax(4);
  step<4>(2);
  solve([](int) { work++; });
  int x = 0;
  auto holds_pragmas = [&] {
    // CHECK: enter data main lambdas.cpp:[[@LINE+1]]
#pragma omp target enter data map(to: x)
    // CHECK: target lambda in main lambdas.cpp:[[@LINE+1]] {{.*}} < lambda in main lambdas.cpp:[[@LINE+1]] < main
    layer::forall(2, [](int) { work++; });
    x++;
  };
  holds_pragmas();
}
