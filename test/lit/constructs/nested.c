// A taskyield in a kernel runs another region inside it, on the same thread.
// LLVM then loses the outer one's ids, and gives the inner one its address.
// RUN: %cc -g %s -o %t && %trace LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t && %dump | FileCheck %s
// RUN: %dump --events | FileCheck %s --check-prefix=NESTED
#include <omp.h>
#include <stdatomic.h>

// NESTED: submit begin
// NESTED-NOT: submit end
// NESTED: target begin
// CHECK: complete=true lost=0 unmatched=0
int main(void) {
  int inner = 0;
  double outer[4] = {0};
  atomic_int done = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp target nowait map(tofrom: inner)
    inner++;
    // CHECK: {{^}}  target main nested.c:[[@LINE+10]] [device=0 thread=0]
    // CHECK-NEXT: alloc [device=0 bytes=32]
    // CHECK-NEXT: copy to device [device=0 bytes=32
    // CHECK-NEXT: kernel main
    // CHECK-NEXT: {{^}}    copy from device [device=0 bytes=32 copy.direction=d2h timing=host]
    // CHECK-NEXT: {{^}}    free [device=0 bytes=32]
    // CHECK-NEXT: {{^}}  target main nested.c:[[@LINE-8]] [device=0 nowait=true
    // CHECK-NEXT: alloc [device=0 bytes=4]
    // CHECK: free [device=0 bytes=4]
    // CHECK-NOT: {{.}}unfinished
#pragma omp target map(tofrom: outer)
    {
#pragma omp taskyield
      outer[0]++;
    }
    done = 1;
  } else {
    while (!done) continue;
  }
  return inner != 1;
}
