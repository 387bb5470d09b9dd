// RUN: %cc -g -fno-pic -no-pie %s -o %t && %trace %t && %dump | FileCheck %s
// RUN: %cc -g -gz %if arm64 %{-mcpu=neoverse-v2 -mbranch-protection=standard%} %else %{-mavx2 -fcf-protection%} -fno-plt %s -o %t && %trace %t && %dump | FileCheck %s
// Without DWARF, the call sites still give the pragmas.
// RUN: llvm-objcopy --only-keep-debug %t %t.debug && llvm-strip %t
// RUN: %trace %t && %dump | FileCheck %s --check-prefixes=PRAGMA,STRIPPED
// RUN: llvm-objcopy --add-gnu-debuglink=%t.debug %t && %trace %t && %dump | FileCheck %s
// Without a build id, the debug file is known by its checksum.
// RUN: %cc -g -Wl,--build-id=none %s -o %t && llvm-objcopy --only-keep-debug %t %t.debug && llvm-strip %t
// RUN: llvm-objcopy --add-gnu-debuglink=%t.debug %t && %trace %t && %dump | FileCheck %s
// Without -g a kernel keeps its function and line, and nothing else gets one.
// RUN: %cc %s -o %t && llvm-strip %t && %trace %t && %dump | FileCheck %s --check-prefix=BARE
#include <omp.h>

static inline __attribute__((always_inline)) void inlined(double *a) {
  // CHECK-COUNT-3: target inlined builds.c:[[@LINE+4]]
  // PRAGMA-COUNT-3: target inlined builds.c:[[@LINE+3]]
  // BARE: target inlined line [[@LINE+2]]
  // BARE: kernel inlined
#pragma omp target map(tofrom: a[0:4])
  a[0]++;
}

int main(int argc, char **argv) {
  (void)argv;
  double a[4] = {0};
#pragma unroll
  for (int i = 0; i < 3; i++) inlined(a);
  // CHECK: enter data main builds.c:[[#DATA:@LINE+3]]
  // PRAGMA: enter data main builds.c:[[#DATA:@LINE+2]]
  // BARE: enter data builds.c.tmp+0x{{[0-9a-f]+}} [
#pragma omp target data map(tofrom: a)
  for (int i = 0; i < 4 * argc; i++) a[i] = a[i] * 3 + argc;
  // CHECK: exit data main builds.c:[[#DATA]]
  // PRAGMA: exit data main builds.c:[[#DATA]]

  // CHECK: alloc main builds.c:[[@LINE+2]]
  // STRIPPED: alloc builds.c.tmp+0x{{[0-9a-f]+}} [
  return !omp_target_alloc(8, 0);
}
