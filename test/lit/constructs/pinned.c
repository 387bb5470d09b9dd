// Pinned host memory is no device memory, however the program asks for it.
// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s
// RUN: %report --format json | FileCheck %s --check-prefix=JSON --implicit-check-not=leak --implicit-check-not=unused_alloc
#include <omp.h>

void *llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void *memory, int device);

// JSON: "allocs": 1,
// JSON: "alloc_bytes": 64,
// JSON: "pinned_allocs": 3,
// JSON-NEXT: "pinned_bytes": 7000
// JSON: "peak_bytes": 64,
int main(void) {
  // CHECK: alloc pinned main pinned.c:[[#@LINE+1]] [device=0 bytes=1000 pinned_host_memory=true routine=llvm_omp_target_alloc_host
  char *p = llvm_omp_target_alloc_host(1000, 0);
#pragma omp target map(from: p[0:64])
  p[0] = 1;
  // CHECK: free pinned main pinned.c:[[#@LINE+1]] [device=0 bytes=1000
  llvm_omp_target_free_host(p, 0);
  void *(*volatile allocate)(size_t, int) = llvm_omp_target_alloc_host;
  omp_free(omp_alloc(4000, llvm_omp_target_host_mem_alloc), llvm_omp_target_host_mem_alloc);
  return !allocate(2000, 0);
}
