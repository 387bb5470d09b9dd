// RUN: %cc -g %s -o %t -lstdc++ && %trace %t && %dump | FileCheck %s
namespace linear {
template <class T> void bump(T *a, int n) {
#pragma omp target map(tofrom: a[0:n])
  for (int i = 0; i < n; i++) a[i] += 1;
}
// CHECK: target linear::bump<float> templates.cpp:[[@LINE-3]]
// CHECK: kernel linear::bump<float>
// CHECK: target linear::bump<double> templates.cpp:[[@LINE-5]]

struct Field {
  double v[4];
  void upload() {
    // CHECK: enter data linear::Field::upload templates.cpp:[[@LINE+1]]
#pragma omp target enter data map(to: v[0:4])
  }
};
} // namespace linear

int main() {
  float f[4] = {};
  linear::Field field = {};
  linear::bump(f, 4);
  linear::bump(field.v, 4);
  field.upload();
  auto add = [&](int k) {
    // CHECK: target main templates.cpp:[[@LINE+1]]
#pragma omp target map(tofrom: f)
    f[0] += k;
  };
  add(1);
}
