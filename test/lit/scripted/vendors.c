// The specification's other forms, and the vendors' runtimes.
// RUN: %scripted %s -o %t
// RUN: for name in ASYNC SIX AOMP NVHPC LATE NOINIT INTEL; do \
// RUN:   %trace %t $name && %dump | FileCheck %s --check-prefixes=CHECK,$name --implicit-check-not=unfinished || exit 1; done
#include <assert.h>

#include "scripted.h"

// CHECK: complete=true lost=0 unmatched=0

// ASYNC: target {{.*}}[device=0 nowait=true
// ASYNC-NEXT: alloc [device=0 bytes=64]
// ASYNC-NEXT: copy to device [device=0 bytes=64
// ASYNC-NEXT: kernel {{.*}} untimed=true]
// ASYNC-NEXT: copy from device [device=0 bytes=64
// ASYNC-NEXT: free [device=0 bytes=64]
// ASYNC-NEXT: enter data {{.*}} nowait=true untimed=true
// ASYNC-NEXT: exit data {{.*}} nowait=true
// ASYNC-NEXT: update {{.*}} nowait=true
static void nowait_and_async(void) {
  start_tool("any");
  init_device(0, NULL);
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target_nowait, 0);
  data_op(&ids, ompt_target_data_alloc_async, HOST_ADDRESS, 1, DEVICE_ADDRESS, 0, 64);
  data_op(&ids, ompt_target_data_transfer_to_device_async, HOST_ADDRESS, 1, DEVICE_ADDRESS, 0, 64);
  CALL(target_submit_emi, ompt_scope_beginend, &ids.target, &ids.operation, 1);
  data_op(&ids, ompt_target_data_transfer_from_device_async, DEVICE_ADDRESS, 0, HOST_ADDRESS, 1, 64);
  data_op(&ids, ompt_target_data_delete_async, DEVICE_ADDRESS, 0, NULL, -1, 0);
  region(&ids, END, ompt_target_nowait, 0);
  for (int kind = ompt_target_enter_data_nowait; kind <= ompt_target_update_nowait; kind++)
    region(&ids, ompt_scope_beginend, kind, 0);
}

// SIX: alloc {{.*}}[device=1 bytes=64
// SIX-NEXT: copy to device {{.*}}[device=1 bytes=8 copy.direction=h2d
// SIX-NEXT: copy from device {{.*}}[device=1 bytes=16 copy.direction=d2h
// SIX-NEXT: copy between devices {{.*}}[device=0 bytes=24 copy.direction=d2d copy.source_device=1
// SIX-NEXT: memset {{.*}}[device=1 bytes=32
// SIX-NEXT: memset {{.*}}[device=1 bytes=32
// SIX-NEXT: copy to device {{.*}}[device=1 bytes=40
// SIX-NEXT: copy from device {{.*}}[device=1 bytes=48
// SIX-NEXT: free {{.*}}[device=1 bytes=64
// SIX-NEXT: unknown {{.*}}[device=1 bytes=4
static void openmp_six(void) {
  enum { TRANSFER = 7, MEMSET, RECT, ASYNC = 16, FUTURE = 99 };
  start_tool("OpenMP 6.0");
  init_device(0, NULL);
  init_device(1, NULL);
  struct ids ids = {0};
  char subvolume[64];
  data_op(&ids, ompt_target_data_alloc, HOST_ADDRESS, -1, DEVICE_ADDRESS, 1, 64);
  data_op(&ids, TRANSFER, HOST_ADDRESS, -1, DEVICE_ADDRESS, 1, 8);
  data_op(&ids, TRANSFER + ASYNC, DEVICE_ADDRESS, 1, HOST_ADDRESS, -1, 16);
  data_op(&ids, TRANSFER, DEVICE_ADDRESS, 1, DEVICE_ADDRESS, 0, 24);
  data_op(&ids, MEMSET, NULL, -1, DEVICE_ADDRESS, 1, 32);
  data_op(&ids, MEMSET + ASYNC, NULL, -1, DEVICE_ADDRESS, 1, 32);
  data_op(&ids, RECT, subvolume, -1, subvolume, 1, 40);
  data_op(&ids, RECT + ASYNC, subvolume, 1, subvolume, -1, 48);
  data_op(&ids, ompt_target_data_delete, HOST_ADDRESS, -1, DEVICE_ADDRESS, 1, 0);
  data_op(&ids, FUTURE, NULL, -1, DEVICE_ADDRESS, 1, 4);
}

// AOMP: {{^}}  enter data {{.*}}[device=0 end_inferred=true
// AOMP-NEXT: {{^}}    alloc [device=0 bytes=64]
// AOMP: {{^}}  target {{.*}}[device=0
// AOMP-NEXT: {{^}}    kernel {{.*}}[device=0
// AOMP-NEXT: {{^}}  exit data {{.*}}[device=0 end_inferred=true
// AOMP-NEXT: {{^}}    free [device=0 bytes=64]
static void aomp(void) {
  start_tool("AOMP");
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target_enter_data, -1);
  init_device(0, NULL);
  data_op(&ids, ompt_target_data_alloc, HOST_ADDRESS, 1, DEVICE_ADDRESS, 0, 64);
  region(&ids, BEGIN, ompt_target, 0);
  kernel(&ids);
  region(&ids, END, ompt_target, 0);
  CALL(device_finalize, 0);
  finalize_tool();
  region(&ids, BEGIN, ompt_target_exit_data, 0);
  data_op(&ids, ompt_target_data_delete, DEVICE_ADDRESS, 0, NULL, -1, 0);
}

// NVHPC-NEXT: target {{.*}}[host_fallback=true
// NVHPC-NOT: kernel
static void nvhpc(void) {
  start_tool("NVHPC 23.7");
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target, 0);
  kernel(&ids);
  region(&ids, END, ompt_target, 0);
}

// NVHPC 24.11 initializes the device inside the first region.
// LATE: target {{.*}}[device=0
// LATE-NEXT: kernel {{.*}}[device=0
static void late_initialize(void) {
  start_tool("NVHPC 24.11");
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target, 0);
  CALL(target_submit_emi, BEGIN, &ids.target, &ids.operation, 1);
  init_device(0, NULL);
  CALL(target_submit_emi, END, &ids.target, &ids.operation, 1);
  region(&ids, END, ompt_target, 0);
}

// ROCm 6.1 accepts the callback, and never sends it.
// NOINIT: target {{.*}}[device=0
// NOINIT-NEXT: kernel {{.*}}[device=0
// NOINIT-NEXT: target {{.*}}[device=1
// NOINIT: copy to device [device=1
// NOINIT-NEXT: kernel {{.*}}[device=1
// NOINIT-NEXT: copy from device [device=1
static void no_initialize(void) {
  start_tool("ROCm");
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target, 0);
  kernel(&ids);
  region(&ids, END, ompt_target, 0);
  region(&ids, BEGIN, ompt_target, 1);
  usual_operations(&ids, 1, -1);
  region(&ids, END, ompt_target, 1);
}

// Its non-EMI data operations have other arguments, so they stay unknown.
// INTEL: target
// INTEL-NEXT: kernel
static void intel(void) {
  refuse_emi = true;
  start_tool("Intel(R) OMP version: 5.0.20220623");
  assert(!registered(ompt_callback_target_data_op));
  init_device(0, NULL);
  CALL(target, ompt_target, BEGIN, 0, NULL, 1, NULL);
  CALL(target_submit, 1, 2, 1);
  CALL(target, ompt_target, END, 0, NULL, 1, NULL);
}

const struct scenario scenarios[] = {{"ASYNC", nowait_and_async}, {"SIX", openmp_six}, {"AOMP", aomp},
                                     {"NVHPC", nvhpc}, {"LATE", late_initialize}, {"NOINIT", no_initialize},
                                     {"INTEL", intel}, {NULL, NULL}};
