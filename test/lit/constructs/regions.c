// RUN: %cc -g %s -o %t && %trace %t && %dump | FileCheck %s
// RUN: %trace OMPTEL_EMI=0 %t && %dump | FileCheck %s --check-prefix=OLD
#include <omp.h>

int global[4];
#pragma omp declare target(global)

// CHECK: process regions.c.tmp complete=true lost=0 unmatched=0
// CHECK-NEXT: device 0 init [device=0 device.type=generic-64bit]
// CHECK: device 3 init
// OLD: complete=true lost=0 unmatched=0
int main(void) {
  double a[8] = {0}, b[4] = {0};
  // CHECK-NEXT: device 0 load
  // CHECK-NEXT: {{^}}  target main regions.c:[[@LINE+10]] [device=0 thread=0]
  // CHECK-NEXT: {{^}}    alloc [device=0 bytes=64]
  // CHECK-NEXT: {{^}}    copy to device [device=0 bytes=64 copy.direction=h2d timing=host]
  // CHECK-NEXT: {{^}}    kernel main [device=0 timing=host teams.requested=2]
  // CHECK-NEXT: {{^}}    copy from device [device=0 bytes=64 copy.direction=d2h timing=host]
  // CHECK-NEXT: {{^}}    free [device=0 bytes=64]
  // OLD: target main regions.c:[[@LINE+4]] [device=0 thread=0]
  // OLD-NEXT: {{^}}    alloc [device=0 bytes=64 untimed=true]
  // OLD-NEXT: {{^}}    copy to device [device=0 bytes=64 copy.direction=h2d timing=host untimed=true]
  // OLD-NEXT: {{^}}    kernel main
#pragma omp target teams distribute parallel for num_teams(2) map(tofrom: a)
  for (int i = 0; i < 8; i++) a[i]++;

  for (int round = 0; round < 2; round++) {
    // CHECK: enter data main regions.c:[[#OUTER:@LINE+3]] [device=1 thread=0] #[[#FIRST:]]
    // OLD: enter data main regions.c:[[@LINE+2]] [device=1 thread=0]
    // OLD-NEXT: {{^}}    alloc [device=1 bytes=64
#pragma omp target data map(to: a) device(1)
    {
      // CHECK: enter data main regions.c:[[#INNER:@LINE+1]] [device=1 thread=0] #[[#SECOND:]]
#pragma omp target data map(from: b) device(1)
      {
        // CHECK: update main regions.c:[[@LINE+2]] [device=1 thread=0]
        // CHECK-NEXT: copy to device [device=1 bytes=16 copy.direction=h2d
#pragma omp target update to(global) device(1)
      }
      // CHECK-NEXT: exit data main regions.c:[[#INNER]] [device=1 thread=0 closes=#[[#SECOND]]]
      // CHECK-NEXT: copy from device [device=1 bytes=32
      // CHECK-NEXT: free [device=1 bytes=32]
    }
    // CHECK-NEXT: exit data main regions.c:[[#OUTER]] [device=1 thread=0 closes=#[[#FIRST]]]
    // CHECK-NEXT: free [device=1 bytes=64]
  }

  // CHECK: enter data main regions.c:[[@LINE+1]] [device=0 thread=0]
#pragma omp target enter data map(alloc: b)
  // CHECK: exit data main regions.c:[[@LINE+2]] [device=0 thread=0]
  // CHECK-NEXT: free [device=0 bytes=32]
#pragma omp target exit data map(delete: b)

  // Regions that run on the host send nothing.
  // CHECK-NOT: target
#pragma omp target if (a[0] < 0)
  ;
#pragma omp target device(omp_get_initial_device())
  ;
}
