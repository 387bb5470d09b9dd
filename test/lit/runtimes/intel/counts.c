// Every construct and memory routine, held to another tool's counts and to those that the source implies.
// DEFINE: %{check} = rm -rf %t.trace && %intel omptel run -q -o %t.trace %t && %intel %count %t %t.trace | FileCheck %s
// RUN: %icx -g -O0 %s -o %t && %{check}
// RUN: %icx -O2 %s -o %t && %{check}
// Without stacks too, an allocator that gives no return address has its line.
// RUN: %icx -g -O2 %s -o %t && rm -rf %t.trace && %intel omptel run -q --no-stacks -o %t.trace %t
// RUN: %sites %t.trace | FileCheck %s --check-prefix=SITES
//
// Each line's comment has its regions, kernels, copies to and from the device, and allocations.
// CHECK: regions=20 kernels=13 h2d=15/7288 d2h=14/6500 d2d=1/800 allocs=16/8304 frees=16
#include <assert.h>
#include <omp.h>

double a[100], b[200];
#pragma omp declare target
double gain[5];
#pragma omp end declare target

static void constructs(void) {
  int on_host = 1;
#pragma omp target map(tofrom: a) map(from: on_host) // 1, 1, 800, 800 + 4, 800 + 4
  on_host = omp_is_initial_device();
  assert(!on_host);
#pragma omp target data map(tofrom: b) // 2, 0, 1600, 1600, 1600
  {
    for (int k = 0; k < 3; k++)
#pragma omp target teams distribute parallel for // 3, 3
      for (int i = 0; i < 200; i++) b[i]++;
#pragma omp target update from(b[0:10]) // 1, 0, none, 80
  }
#pragma omp target update to(gain) // 1, 0, 40
#pragma omp target if(0)
  a[0]++;
  assert(b[199] == 3);
}

static void deferred(void) {
#pragma omp target enter data map(to: a) nowait depend(out: a) // 1, 0, 800, none, 800
#pragma omp target nowait depend(inout: a)                     // 1, 1
  a[1] = 5;
#pragma omp target update from(a[0:2]) nowait depend(inout: a)  // 1, 0, none, 16
#pragma omp target exit data map(delete: a) nowait depend(in: a) // 1
#pragma omp taskwait
  assert(a[1] == 5);
}

static void threads(void) {
#pragma omp parallel for num_threads(4)
  for (int t = 0; t < 8; t++) {
    int v[100] = {0};
#pragma omp target map(tofrom: v) // 8 times 1, 1, 400, 400, 400
    v[0] = 1;
  }
}

static void routines(void) {
  int host = omp_get_initial_device();
  void *one = omp_target_alloc(800, 0), *other = omp_target_alloc(800, 0); // allocations of 800 + 800
  omp_target_memcpy(one, a, 800, 0, 0, 0, host);                           // 800 to the device
  omp_target_memcpy(other, one, 800, 0, 0, 0, 0);                          // 800 within it
  omp_target_memcpy(a, other, 800, 0, 0, host, 0);                         // 800 from it
  size_t volume[] = {2, 3}, origin[] = {0, 0}, shape[] = {10, 10};
  omp_target_memcpy_rect(one, a, 8, 2, volume, origin, origin, shape, shape, 0, host); // 24 + 24 to it
  omp_target_free(one, 0);
  omp_target_free(other, 0);
  // SITES: alloc pinned routines counts.c:[[@LINE+1]] 100
  omp_target_free(omp_target_alloc_host(100, 0), 0);
  // SITES: alloc routines counts.c:[[@LINE+1]] 200
  omp_target_free(omp_target_alloc_shared(200, 0), 0);
}

int main(void) {
  constructs();
  deferred();
  threads();
  routines();
}
