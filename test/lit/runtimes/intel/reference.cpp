// icpx leaves the pointer of a reference mapped, which is no leak of the program's. Its own leak still shows.
// RUN: %icx -g -O2 %s -o %t && rm -rf %t.trace && %intel omptel run -q -o %t.trace %t
// RUN: %report --top 0 | FileCheck %s --implicit-check-not=leak
__attribute__((noinline)) void set(double *&p) {
#pragma omp target map(tofrom : p[0 : 3])
  p[0] = 1;
}

int main() {
  double *p = new double[3]();
  set(p);
  // CHECK: leak at main reference.cpp:[[@LINE+1]]
#pragma omp target enter data map(alloc : p[0 : 1])
}
