// A started range holds the work from its start to its end, whichever others begin or end meanwhile.
// REQUIRES: nvtx
// RUN: %clang -g -isystem %nvtx/include -I%inputs %s -o %t
// RUN: rm -rf %t.trace && omptel run -q --ranges -o %t.trace -- %t
// RUN: %report -f json --range read | grep -m1 '"kernels"' | grep -w 11
// RUN: %report -f json --range solve | grep -m1 '"kernels"' | grep -w 110
#include "cases.h"

#include <nvtx3/nvToolsExt.h>

int main(void) {
  nvtxRangeId_t read = nvtxRangeStartA("read");
  offload(1);
  nvtxRangeId_t solve = nvtxRangeStartA("solve");
  offload(10);
  nvtxRangeEnd(read);
  offload(100);
  nvtxRangeEnd(solve);
  offload(1000);
}
