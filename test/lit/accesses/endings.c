// A mistake outlasts any end of its process, and the program's files. A forked child has its own.
// RUN: %clang -g %s -o %t
// DEFINE: %{found} = not %report --fail-on stale_host_data | FileCheck %s
// RUN: rm -rf %t.trace && { omptel run -q --accesses -o %t.trace %t fault || true; } && %{found}
// RUN: rm -rf %t.trace && { omptel run -q --accesses -o %t.trace %t kill || true; } && %{found}
// RUN: %observe %t exit && %{found}
// RUN: %observe %t child && %{found} && ls %t.trace/*.omptel | wc -l | grep -x 2
// RUN: cp %t %t.copy && %observe %t.copy name && rm %t.copy && %{found}
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
  static int a[100];
#pragma omp target map(a)
  a[0] = count;
  if (!strcmp(arguments[1], "child") && fork()) return wait(NULL) < 0;
#pragma omp target map(to: a)
  a[1] = 1;
  // CHECK: stale_host_data at main endings.c:[[@LINE+1]]
  if (*(volatile int *)&a[1]) return 1;
  if (!strcmp(arguments[1], "fault")) *(volatile int *)8 = 0;
  if (!strcmp(arguments[1], "kill")) raise(SIGKILL);
  if (!strcmp(arguments[1], "name")) return !strstr(arguments[0], ".copy");
  _exit(0);
}
