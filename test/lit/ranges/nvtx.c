// Every form of NVTX's ranges, through NVIDIA's own headers.
// REQUIRES: nvtx
// RUN: %clang -g -isystem %nvtx/include %s -o %t
// RUN: rm -rf %t.trace && env OMPTEL_STACKS=0 omptel run -q --ranges -o %t.trace -- %t && %dump | FileCheck %s
// RUN: %trace NVTX_INJECTION64_PATH=%library OMPTEL_MODE=record %t && %dump | FileCheck %s
//
// Another tool keeps NVTX, and that is said.
// RUN: env NVTX_INJECTION64_PATH=/opt/other.so omptel run -q --ranges -o %t.other -- \
// RUN:   printenv NVTX_INJECTION64_PATH 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: NVTX ranges are not recorded: NVTX_INJECTION64_PATH=/opt/other.so gives them to another tool
// OTHER: {{^}}/opt/other.so
#include <assert.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static void offload(void) {
#pragma omp target
  ;
}

#define EVENT(type, field, value)                                                           \
  (&(nvtxEventAttributes_t){.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, \
                            .messageType = NVTX_MESSAGE_TYPE_##type, .message.field = value})

static void *end_elsewhere(void *id) {
  nvtxRangeEnd(*(nvtxRangeId_t *)id);
  nvtxRangePushA("left open");
  return 0;
}

int main(void) {
  // CHECK:      {{^}}  ascii [
  // CHECK-NEXT: {{^}}    wide é€𝛑 [
  // CHECK-NEXT: {{^}}      event [
  // CHECK-NEXT: {{^}}        (unnamed) [
  // CHECK-NEXT: {{^}}          target offload
  assert(nvtxRangePushA("ascii") == 0);
  assert(nvtxRangePushW(L"wide é€𝛑") == 1);
  assert(nvtxRangePushEx(EVENT(ASCII, ascii, "event")) == 2);
  assert(nvtxRangePushA(0) == 3);
  nvtxMarkA("ignored");
  offload();
  for (int depth = 3; depth >= 0; depth--) assert(nvtxRangePop() == depth);
  assert(nvtxRangePop() < 0);

  // Each domain has a stack of its own, so a pop need not end the innermost range.
  // CHECK:      {{^}}  registered [range.domain=solver range=registered
  // CHECK-NEXT: {{^}}    wide [range.domain=io range=registered/wide
  // CHECK-NEXT: {{^}}      target offload {{.*}} range=wide thread
  // CHECK:      {{^}}      default [range=wide/default
  nvtxDomainHandle_t solver = nvtxDomainCreateA("solver"), io = nvtxDomainCreateW(L"io");
  assert(nvtxDomainRangePushEx(solver, EVENT(REGISTERED, registered, nvtxDomainRegisterStringA(solver, "registered"))) == 0);
  assert(nvtxDomainRangePushEx(io, EVENT(REGISTERED, registered, nvtxDomainRegisterStringW(io, L"wide"))) == 0);
  assert(nvtxDomainRangePop(nvtxDomainCreateA("solver")) == 0);
  offload();
  assert(nvtxDomainRangePushEx(0, EVENT(UNICODE, unicode, L"default")) == 0);
  assert(nvtxRangePop() == 0 && nvtxDomainRangePop(io) == 0);
  nvtxDomainDestroy(io);

  // CHECK-NEXT: {{^}}  first [range=first thread=0]
  // CHECK-NEXT: {{^}}    second [range=first/second thread=0]
  // CHECK-NEXT: {{^}}      target offload
  // CHECK:      {{^}}    target offload {{.*}} range=first thread=0]
  // CHECK:      {{^}}  left open [range="left open" unfinished=true thread=1
  // CHECK-NEXT: {{^}}  target offload {{.*}} [device=0 thread=0]
  nvtxRangeId_t first = nvtxRangeStartA("first"), second = nvtxRangeStartW(L"second");
  assert(first && second && first != second);
  offload();
  nvtxRangeEnd(second);
  offload();
  pthread_t other;
  pthread_create(&other, 0, end_elsewhere, &first);
  pthread_join(other, 0);
  offload();

  // Requests in flight lie side by side.
  // CHECK:      {{^}}  request [range=request thread=0]
  // CHECK-NEXT: {{^}}  request [range.domain=solver range=request thread=0]
  first = nvtxRangeStartEx(EVENT(ASCII, ascii, "request"));
  second = nvtxDomainRangeStartEx(solver, EVENT(ASCII, ascii, "request"));
  nvtxRangeEnd(first);
  nvtxDomainRangeEnd(solver, second);
  nvtxRangeEnd(first);

  // RUN: %report 2>&1 | FileCheck %s --check-prefix=SAID
  // SAID: 2 range ends had no open range
  // SAID: 1 range was still open
}
