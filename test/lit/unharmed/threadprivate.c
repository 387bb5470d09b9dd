// glibc takes a copy of the thread-local data out of each new thread's stack.
// DEFINE: %{check} = unharmed %t %t | FileCheck %s && omptel dump --events %t.full | grep -c by=go
// RUN: %clang -g -I%inputs -DMB=3 %s -o %t && (ulimit -s unlimited && %{check}) && (ulimit -s 512 && %{check})
// RUN: %clang -g -I%inputs -DMB=16 %s -o %t && %{check}
// RUN: %clang -g -I%inputs -DMB=64 %s -o %t && %{check} && %trace %t resident | FileCheck %s --check-prefix=RESIDENT
//
// The same in a library.
// RUN: %clang -g -I%inputs -DMB=16 -Dmain=inner -shared -fPIC %s -o %t.so
// RUN: echo 'int inner(int, char **); int main(int c, char **v) { return inner(c, v); }' | clang-22 -xc - -xnone %t.so -o %t && %{check}
//
// With more than the tool's threads could bear, it starts none.
// RUN: %clang -g -I%inputs -DMB=1100 %s -o %t && %trace %t 2>&1 | FileCheck %s --check-prefix=HUGE && %dump | grep -c kernel
// HUGE: only recording, with no live export: the program has over 1 GiB of thread-local data
#include "cases.h"

// This is what clang makes of threadprivate, which the host plugin's image cannot link.
_Thread_local double scratch[MB * 131072L];

int main(int argc, char **argv) {
  // CHECK: 1
  // CHECK-NEXT: status 0
  printf("%d\n", offload(1) + (int)scratch[argc]);
  // The tool's threads give their copies back: only the main thread's, and perhaps that of one just starting, remain.
  // RESIDENT: few copies
  CASE("resident") {
    char command[128];
    snprintf(command, sizeof command, "awk '/RssAnon/ && $2 < 3 * %d * 1024 {print \"few copies\"}' /proc/%d/status", MB, getpid());
    return system(command);
  }
  return 0;
}
