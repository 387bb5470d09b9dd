// What cannot work with Intel's runtime says so.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.c
//
// The observer would find mistakes in the runtime's own copies, even on its host plugin.
// RUN: %icx -g main.c -o spir && %icx -g -fopenmp-targets=x86_64 main.c -o x86
// RUN: %intel omptel run --accesses -o trace ./spir 2>&1 | FileCheck %s --implicit-check-not=device_pointer
// RUN: omptel run --accesses -o trace ./x86 2>&1 | FileCheck %s --implicit-check-not=device_pointer
// RUN: omptel run --accesses=all -o trace ./x86 2>&1 | FileCheck %s --implicit-check-not=device_pointer
// RUN: mkdir tree && cp main.c tree && cd tree
// RUN: not %intel omptel fix --build '%icx -g main.c -o spir' -- ./spir 2>&1 | FileCheck %s
// CHECK: did not observe {{spir|x86}}: it runs on Intel's OpenMP runtime
//
// RUN: cd %t && %intel omptel doctor ./spir | FileCheck %s --check-prefix=FINE --implicit-check-not=warning
// FINE: ok ./spir uses the OpenMP runtime of Intel
// FINE: ok 1 kernel ran on a device
//
// A static libiomp5 takes the tool once that is preloaded, as doctor says. This program has no device.
// RUN: kit=$(ldd spir | awk '/libiomp5/ {print $3}' | xargs dirname)/..
// RUN: $kit/bin/icx -O1 -s -qopenmp -qopenmp-link=static -DHOST main.c -o static
// RUN: not omptel doctor ./static | FileCheck %s --check-prefix=STATIC -DLIBRARY=%library
// RUN: not env LD_PRELOAD=%library omptel doctor ./static | FileCheck %s --check-prefix=LOADED
// STATIC: warning ./static has Intel's libiomp5 linked statically
// STATIC-NEXT: fix: {{.*}} LD_PRELOAD=[[LIBRARY]]
// STATIC: problem no process loaded the tool
// LOADED-NOT: linked statically
// LOADED: problem the runtime found no device
int main(void) {
  int a[100] = {0};
#ifdef HOST
#pragma omp parallel num_threads(1)
#else
#pragma omp target map(a)
#endif
  a[0] = 1;
  return a[0] != 1;
}
