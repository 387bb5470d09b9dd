// What cannot be observed is said, and is never "no mistake".
// DEFINE: %{says} = { %report --fail-on mistakes 2>&1; test $? = 2; } | FileCheck %s --implicit-check-not='found no' --check-prefix
// RUN: %clang -g -DWIDE %s -o %t && { %observe %t || true; } && %{says}=WIDE
// RUN: %clang -g -shared -fPIC %s -o %t.so && clang-22 -fsanitize=address %t.so -Wl,--allow-shlib-undefined -o %t && env ASAN_OPTIONS=detect_leaks=0 bash -c '%observe %t' && %{says}=ASAN
// ASAN: it was built with a sanitizer
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q --accesses -o %t.trace -- prlimit --data=500000000 %t
// RUN: %{says}=LIMIT
// LIMIT: too little memory for Valgrind
// RUN: %clang -g -DLARGE %s -o %t && { %observe prlimit --data=1200000000 %t || true; } && %{says}=LARGE
// LARGE: the observer ran out of memory
// RUN: clang-22 -DOPENER -x c %s -o %t.opener && %observe %t.opener %t.so && %{says}=LATE
// LATE: use --accesses=all
// RUN: rm -rf %t.trace && omptel run -q --accesses=all -o %t.trace %t.opener %t.so && %report --fail-on mistakes
// RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t.opener %t.so && %{says}=PLAIN
// PLAIN: needs a trace from omptel run --accesses or --check
#include <dlfcn.h>
#include <stdlib.h>

#ifdef OPENER
int main(int count, char **arguments) { return ((int (*)(void))dlsym(dlopen(arguments[count - 1], RTLD_NOW), "main"))(); }
#else
int main(void) {
  int a = 0;
#pragma omp target map(a)
  a = 1;
#ifdef WIDE
  // WIDE: Valgrind lacks an instruction that it has at main unobserved.c:[[@LINE+1]]
  __asm__ volatile(".byte 0x62, 0xf1, 0xfd, 0x48, 0x58, 0xc0"); // vaddpd of 512 bits
#endif
#ifdef LARGE
  // Each page that has one odd byte takes a cell for each of its bytes.
  enum { SIZE = 300 << 20 };
  char *bytes = malloc(SIZE);
#pragma omp target map(alloc: bytes[0:SIZE])
  for (int i = 1; i < SIZE; i += 4096) bytes[i] = 1;
#endif
  return a != 1;
}
#endif
