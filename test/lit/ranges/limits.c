// Whatever a program does with ranges, memory stays bounded, it is said, and the offloading is still whole.
// REQUIRES: nvtx
// RUN: %clang -g -isystem %nvtx/include %s -o %t
// RUN: %trace NVTX_INJECTION64_PATH=%library OMPTEL_MODE=record %t
// RUN: %report --range run 2>&1 | FileCheck %s
// RUN: %report --format json 2>/dev/null | FileCheck %s --check-prefix=JSON
//
// RUN: rm -rf %t.trace && not --crash env OMP_TOOL_LIBRARIES=%library NVTX_INJECTION64_PATH=%library OMPTEL_OUTPUT=%t.trace %t crash
// RUN: %dump 2>&1 | FileCheck %s --check-prefix=CRASH
// The open range is not what the gate holds against it.
// RUN: not omptel baseline %t.trace 2>&1 | grep "no process of run .* ended cleanly"
#include <assert.h>
#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

static void offload(void) {
#pragma omp target
  ;
}

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int count, char **arguments __attribute__((unused))) {
  // CRASH:      {{^}}  bad?[2J?name� [{{.*}} unfinished=true
  // CRASH-NEXT: {{^}}    target offload
  nvtxRangePushA("bad\x1b[2J\nname\xff");
  offload();
  if (count > 1) raise(SIGKILL);
  nvtxRangePop();
  long before = peak_kib();

  // All but 64 of these, and 10 of the started ones below:
  // CHECK-DAG: 99,946 ranges were left out or cut short
  // CHECK-DAG: 3 range ends had no open range
  for (int depth = 0; depth < 100000; depth++) assert(nvtxRangePushA("deep") == depth);
  offload();
  for (int depth = 99999; depth >= -3; depth--) assert(nvtxRangePop() == (depth < 0 ? -1 : depth));

  // The outermost of many started ranges holds what comes after them.
  // CHECK-DAG: {{^}}regions {{ *}}1 {{.*}}s
  nvtxRangeId_t ids[42];
  for (int i = 0; i < 42; i++) ids[i] = nvtxRangeStartA(i ? "request" : "run");
  for (int i = 1; i < 42; i++) nvtxRangeEnd(ids[i]);
  offload();
  nvtxRangeEnd(ids[0]);

  // CHECK-DAG: 1 range name was too long
  static char name[1 << 16];
  memset(name, 'x', sizeof name - 1);
  nvtxRangePushA(name);
  nvtxRangePop();

  // CHECK-DAG: 999,000 ranges were counted as "(other names)"
  // CHECK-DAG: NVTX strings were not kept
  // JSON: "path": "steps/(other names)",
  // JSON-NEXT: "count": 999000,
  nvtxRangePushA("steps");
  for (int i = 0; i < 1000000; i++) {
    sprintf(name, "step %d", i);
    if (i < 100000) nvtxDomainRegisterStringA(0, name);
    nvtxRangePushA(name);
    if (i % 100000 == 0) offload();
    nvtxRangePop();
  }
  // CHECK-DAG: 1 range was still open
  assert(peak_kib() - before < 8 << 10);
}
