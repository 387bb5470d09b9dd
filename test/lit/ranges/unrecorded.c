// Ranges that open while nothing is recorded: before OpenMP starts, in a pause, and before a fork.
// REQUIRES: nvtx
// RUN: %clang -g -shared -fPIC -DNAME=bump %inputs/plugin.c -o %t.so
// RUN: clang-22 -Wall -Wextra -Werror -isystem %nvtx/include %s -o %t
// RUN: %trace NVTX_INJECTION64_PATH=%library %t %t.so && %dump > %t.txt
// RUN: FileCheck %s --input-file %t.txt --implicit-check-not=paused --implicit-check-not=before
// RUN: FileCheck %s --input-file %t.txt --check-prefix=CHILD
// RUN: %report 2>&1 | FileCheck %s --check-prefix=SAID
//
// A process that never uses OpenMP gets no journal, no thread and no message.
// RUN: %trace NVTX_INJECTION64_PATH=%library %t 2>&1 | FileCheck %s --check-prefix=ALONE --implicit-check-not={{.}}
// RUN: test ! -e %t.trace
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
  // SAID: 1 range was left out, having run before the recording began
  nvtxRangePushA("before");
  nvtxRangePop();
  nvtxRangeId_t run = nvtxRangeStartA("run");
  nvtxRangePushA("load");
  if (count == 1) {
    struct stat threads;
    stat("/proc/self/task", &threads);
    return printf("threads: %d\n", (int)threads.st_nlink - 2) < 0; // ALONE: threads: 1
  }

  // CHECK:      {{^}}  run [range.began_earlier=true range=run thread=0]
  // CHECK-NEXT: {{^}}    load [range.began_earlier=true range=run/load thread=0]
  // CHECK-NEXT: {{^}}      target bump
  void *library = dlopen(arguments[1], RTLD_NOW);
  int (*bump)(int) = dlsym(library, "bump"), (*control)(int, int, void *) = dlsym(library, "omp_control_tool");
  ((int (*)(void))dlsym(library, "omp_get_max_threads"))();
  bump(0);
  nvtxRangePop();

  // CHECK:      {{^}}    resumed [range=run/resumed thread=0]
  // CHECK-NEXT: {{^}}      target bump
  control(2, 0, 0);
  nvtxRangePushA("paused");
  nvtxRangePop();
  nvtxRangePushA("resumed");
  control(1, 0, 0);
  bump(0);

  // CHILD:      {{^}}    resumed [range.began_earlier=true range=run/resumed thread=0]
  // CHILD-NEXT: {{^}}      child [range.began_earlier=true range=run/resumed/child thread=0]
  // CHILD-NEXT: {{^}}        target bump
  if (!fork()) {
    nvtxRangePushA("child");
    bump(0);
    nvtxRangePop();
  }
  wait(0);
  nvtxRangePop();
  nvtxRangeEnd(run);
}
