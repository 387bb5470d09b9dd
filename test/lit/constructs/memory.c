// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s
// RUN: %report --format json | FileCheck %s --check-prefix=TOTALS
#include <omp.h>

// TOTALS: "totals"
// TOTALS: "allocs": 2,
// TOTALS: "frees": 2,
// TOTALS: "memsets": 2,
// TOTALS: "failed_allocs": 1,
int main(void) {
  int a[16] = {0}, host = omp_get_initial_device();
  // CHECK: {{^}}  alloc main memory.c:[[@LINE+1]] [device=1 bytes=64 routine=omp_target_alloc thread=0]
  void *p = omp_target_alloc(64, 1);
  // CHECK: alloc main memory.c:[[@LINE+1]] [device=2 bytes=48
  void *q = omp_target_alloc(48, 2);
  // CHECK-NEXT: copy to device main memory.c:[[@LINE+1]] [device=1 bytes=32 copy.direction=h2d
  omp_target_memcpy(p, a, 32, 0, 0, 1, host);
  // The host plugin copies between devices through the host.
  // CHECK-NEXT: copy from device main memory.c:[[@LINE+2]] [device=1 bytes=24 copy.direction=d2h
  // CHECK-NEXT: copy to device main memory.c:[[@LINE+1]] [device=2 bytes=24 copy.direction=h2d
  omp_target_memcpy(q, p, 24, 0, 0, 2, 1);
  // CHECK-NEXT: copy from device main memory.c:[[@LINE+1]] [device=2 bytes=16 copy.direction=d2h
  omp_target_memcpy(a, q, 16, 0, 0, host, 2);
  // CHECK-NEXT: memset main memory.c:[[@LINE+1]] [device=1 bytes=40 routine=omp_target_memset
  omp_target_memset(p, 0, 40, 1);

  // CHECK-NEXT: copy to device main memory.c:[[@LINE+1]] [device=1 bytes=12 {{.*}} routine=omp_target_memcpy_async nowait=true creator.thread=0
  omp_target_memcpy_async(p, a, 12, 0, 0, 1, host, 0, 0);
#pragma omp taskwait
  // CHECK-NEXT: memset main memory.c:[[@LINE+1]] [device=1 bytes=20 routine=omp_target_memset_async
  omp_target_memset_async(p, 0, 20, 1, 0, 0);
#pragma omp taskwait
  size_t volume[] = {3, 2}, zero[] = {0, 0}, shape[] = {4, 4};
  // CHECK-COUNT-3: copy to device main memory.c:[[@LINE+1]] [device=1 bytes=8 {{.*}} routine=omp_target_memcpy_rect
  omp_target_memcpy_rect(p, a, sizeof(int), 2, volume, zero, zero, shape, shape, 1, host);

  // CHECK-NEXT: associate main memory.c:[[@LINE+1]] [device=1 bytes=64
  omp_target_associate_ptr(a, p, 64, 0, 1);
  // CHECK-NEXT: disassociate main memory.c:[[@LINE+1]] [device=1
  omp_target_disassociate_ptr(a, 1);
  // CHECK-NEXT: free main memory.c:[[@LINE+1]] [device=1 bytes=64
  omp_target_free(p, 1);
  // CHECK-NEXT: free main memory.c:[[@LINE+1]] [device=2 bytes=48
  omp_target_free(q, 2);
  // CHECK-NEXT: alloc main memory.c:[[@LINE+1]] [device=1 bytes=1152921504606846976 {{.*}} error]
  return omp_target_alloc(1ul << 60, 1) != 0;
}
