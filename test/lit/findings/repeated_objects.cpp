// Where an allocator or a constructor holds the pragma, the remedy has the object's declaration.
// RUN: %clang --driver-mode=g++ -g %s -o %t && rm -rf %t.trace && omptel run -q -o %t.trace %t
// RUN: env COLUMNS=400 %report | FileCheck %s --implicit-check-not=lasting
#include <vector>

template <class T> struct OnDevice {
  using value_type = T;
  T *allocate(std::size_t n) {
    T *memory = new T[n];
#pragma omp target enter data map(alloc : memory[0 : n])
    return memory;
  }
  void deallocate(T *memory, std::size_t n) {
#pragma omp target exit data map(delete : memory[0 : n])
    delete[] memory;
  }
};
using Vector = std::vector<double, OnDevice<double>>;

struct Buffer {
  double *data = new double[300];
  Buffer() {
#pragma omp target enter data map(alloc : data[0 : 300])
  }
  ~Buffer() {
#pragma omp target exit data map(delete : data[0 : 300])
    delete[] data;
  }
};

struct Solver {
  Buffer member;
};

__attribute__((noinline)) void use(double *p) {
#pragma omp target
  p[0] = 1;
}

__attribute__((noinline)) void step() {
  Vector sized(100); // CHECK-DAG: sized, declared at step repeated_objects.cpp:[[@LINE]]
  Vector grown;      // CHECK-DAG: grown, declared at step repeated_objects.cpp:[[@LINE]]
  grown.resize(200);
  Solver solver; // CHECK-DAG: solver, declared at step repeated_objects.cpp:[[@LINE]]
  use(sized.data());
}

int main(int count, char **) {
  Vector lasting(1000);
  // CHECK-DAG: before the loop that holds main repeated_objects.cpp:[[@LINE+1]]
  for (int t = 0; t < 20 * count; t++) step();
}
