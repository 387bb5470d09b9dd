// ROCTx's calls reach both omptel and the program's own library, whose answers the program gets.
// RUN: clang-22 -shared -fPIC %inputs/roctx.c -o %t.roctx.so
// RUN: %clang -g %s %t.roctx.so -o %t
// RUN: rm -rf %t.trace && omptel run -q --ranges -o %t.trace -- %t | FileCheck %s --check-prefix=REAL && %dump | FileCheck %s
//
// So they do from a library that Python loads, where the next library in the search order is none.
// RUN: %clang -g -shared -fPIC %s %t.roctx.so -o %t.so
// RUN: %trace LD_PRELOAD=%root/dist/lib/libomptel-ranges.so python3 -c 'import ctypes; ctypes.CDLL("%t.so").main()' \
// RUN:   | FileCheck %s --check-prefix=REAL && %dump | FileCheck %s
#include <assert.h>
#include <stdint.h>

int roctxRangePushA(const char *name);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);

// REAL:      push solve
// REAL-NEXT: start first
// REAL-NEXT: start second
// REAL-NEXT: stop 1
// REAL-NEXT: stop 0
// REAL-NEXT: pop
// CHECK:      {{^}}  solve [range=solve thread=0]
// CHECK-NEXT: {{^}}    first [range=solve/first thread=0]
// CHECK-NEXT: {{^}}      second [range=solve/first/second thread=0]
// CHECK-NEXT: {{^}}      target main
int main(void) {
  assert(roctxRangePushA("solve") == 10);
  assert(roctxRangeStartA("first") == 0 && roctxRangeStartA("second") == 1);
  roctxRangeStop(1);
#pragma omp target
  ;
  roctxRangeStop(0);
  assert(roctxRangePop() == 10);
}
