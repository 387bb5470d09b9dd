// Without the device's own times, only the copies for which the plugin waits are "with wait": those from 1 MiB,
// in any direction, unless the host's memory is pinned.
// RUN: %amdcc -g %s -o %t
// DEFINE: %{run} = %trace LD_LIBRARY_PATH=%hsa OMPTEL_DEVICE_TRACING=0 MOCK_KERNEL_US=500000 MOCK_MB_PER_S=20000
// DEFINE: %{check} = (%dump && env COLUMNS=400 %report) | FileCheck %s --check-prefixes
// RUN: %{run} %t 1048575 && %{check}=ALL,RETURNS --implicit-check-not='with wait' --implicit-check-not=may_include
// RUN: %{run} %t 1048576 && %{check}=ALL,WAITS
// RUN: %{run} %t 1048576 pinned && %{check}=ALL,RETURNS --implicit-check-not='with wait' --implicit-check-not=may_include
// RUN: %{run} LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES=64 %t 64 && %{check}=ALL,WAITS
#include <stdlib.h>

void *llvm_omp_target_alloc_host(size_t bytes, int device);

// WAITS: copy to device {{.*}} may_include_wait=true
// WAITS: copy from device {{.*}} may_include_wait=true
// The launch times themselves show whether the copy back has waited for the kernel of 500 ms.
// RETURNS: copies to device 1 {{.*}} (launch)
// RETURNS-NEXT: copies from device 2 {{([0-9.]+ [nµ]+s|[1-3]?[0-9.]?[0-9.]?[0-9] ms)}} (launch)
// WAITS: copies to device 1 {{.*}} (with wait)
// WAITS-NEXT: copies from device 2 {{([4-9][0-9][0-9] ms|[0-9.]+ s)}} (with wait)
// Either way the region has waited, also where a small copy follows the one that waited.
// ALL: kernels waiting
// ALL: target 1 {{.*}} (launch) {{([4-9][0-9][0-9] ms|[0-9.]+ s)}}
// WAITS: On an AMD GPU, a large copy
// ALL-NOT: A copy to pageable
int main(int argc, char **argv) {
  size_t bytes = atol(argv[1]);
  char flag, *data = argc > 2 ? llvm_omp_target_alloc_host(bytes, 0) : calloc(1, bytes);
#pragma omp target map(from: flag) map(tofrom: data[0:bytes])
  flag = data[0]++;
  (void)flag;
}
