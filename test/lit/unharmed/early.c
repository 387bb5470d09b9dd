// With any tool, LLVM 19 and later crash if libomp starts before libomptarget has.
// Here a library's constructor starts it, and the program's own regions must still be traced.
// RUN: clang-%llvm -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %cc -g %s %t.so -o %t && %t > %t.plain
// RUN: %trace %t | diff - %t.plain
// RUN: %dump | FileCheck %s
//
// The same where both come by dlopen.
// RUN: %cc -g -fPIC -shared -Dmain=run %s %t.so -o %t.plugin.so
// RUN: %trace python3 -c 'import ctypes; ctypes.CDLL("%t.plugin.so").run()' | diff - %t.plain
// RUN: %dump | FileCheck %s
//
// And here the program is linked with libomptarget, but has no image.
// RUN: clang-%llvm -fopenmp -DNO_IMAGE -c %s -o %t.o
// RUN: %cc %t.o %t.so -o %t.host && %t.host > %t.plain
// RUN: %trace %t.host | diff - %t.plain
int printf(const char *, ...), omp_get_max_threads(void), omp_get_num_devices(void);
extern int threads;

#ifdef LIBRARY
int threads;
__attribute__((constructor)) static void start(void) { threads = omp_get_max_threads(); }
#else
int main(void) {
  int a = threads;
  // CHECK: target {{main|run}} early.c:[[#@LINE+1]]
#pragma omp target map(tofrom: a)
  a++;
  printf("%d\n", a - threads);
#ifndef NO_IMAGE
  printf("%d devices\n", omp_get_num_devices());
#endif
  return 0;
}
#endif
