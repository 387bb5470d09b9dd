// A program that ends without its exit handlers keeps its status, and the preloaded shim notes that in the journal.
// RUN: %clang -g -I%inputs %s -o %t
// DEFINE: %{run} = %trace LD_PRELOAD=%root/dist/lib/libomptel-exit.so %t
// DEFINE: %{check} = echo "status $?" > %t.out; %report >> %t.out 2>&1; FileCheck %s < %t.out
// RUN: (set +e; %{run} _Exit; %{check} -DSTATUS=3)
// RUN: (set +e; %{run} quick_exit; %{check} -DSTATUS=4)
// RUN: (set +e; %{run} daemon | cat; %{check} -DSTATUS=0)
// CHECK: status [[STATUS]]
// CHECK: exited with status [[STATUS]]{{.*}} without its exit handlers
#include "cases.h"

int main(int argc, char **argv) {
  offload(1);
  CASE("_Exit") _Exit(3);
  CASE("quick_exit") quick_exit(4);
  CASE("daemon") _exit(daemon(1, 1) ? 1 : 5); // only the child gets the result
  return 1;
}
