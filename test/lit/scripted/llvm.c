// Versions of LLVM other than 19 and 22. Most cases play the same region, and must give the same spans.
// RUN: %scripted %s -o %t
// RUN: for name in slots_apart migrates host_is_minus_one no_thread_begin; do \
// RUN:   %trace %t $name && %dump | FileCheck %s --check-prefixes=CHECK,USUAL || exit 1; done
// RUN: %trace %t migrates && %dump | FileCheck %s --check-prefix=MIGRATES
// RUN: %trace %t first_patches && %dump | FileCheck %s --check-prefixes=CHECK,FIRST
// RUN: %trace %t thread_local_ids && %dump | FileCheck %s --check-prefixes=CHECK,LOCAL
// RUN: %trace %t memset && %dump | FileCheck %s --check-prefixes=CHECK,MEMSET --implicit-check-not=copy
// RUN: %trace %t gpu && %dump | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: %trace OMPTEL_STACKS=1 %t enter_frame && %dump | FileCheck %s --check-prefixes=CHECK,FRAME
#include "scripted.h"

// CHECK: complete=true lost=0 unmatched=0
// USUAL: {{^}}  target {{.*}}[device=1
// USUAL-NEXT: {{^}}    alloc [device=1 bytes=64]
// USUAL-NEXT: {{^}}    copy to device [device=1 bytes=64 copy.direction=h2d
// USUAL-NEXT: {{^}}    kernel {{.*}}[device=1
// USUAL-NEXT: {{^}}    copy from device [device=1 bytes=64 copy.direction=d2h
// USUAL-NEXT: {{^}}    free [device=1 bytes=64]
// USUAL-NOT: unfinished

static void start(void) {
  start_tool("LLVM OMP");
  init_device(0, NULL);
  init_device(1, NULL);
}

// D113728: ids from the runtime, the host as 0, and the device in src for alloc and delete.
// FIRST: target {{.*}}[device=1
// FIRST-NEXT: alloc [device=1 bytes=64 untimed=true]
// FIRST-NEXT: copy to device [device=1 bytes=64 copy.direction=h2d
// FIRST-NEXT: kernel
// FIRST-NEXT: copy from device [device=1 bytes=64 copy.direction=d2h
// FIRST-NEXT: free [device=1 untimed=true]
static void first_patches(void) {
  refuse_emi = true;
  start();
  CALL(target, ompt_target, BEGIN, 1, NULL, 1, NULL);
  CALL(target_data_op, 1, 2, ompt_target_data_alloc, HOST_ADDRESS, 1, NULL, 0, 64, NULL);
  CALL(target_data_op, 1, 3, ompt_target_data_transfer_to_device, HOST_ADDRESS, 0, DEVICE_ADDRESS, 1, 64, NULL);
  CALL(target_submit, 1, 4, 1);
  CALL(target_data_op, 1, 5, ompt_target_data_transfer_from_device, DEVICE_ADDRESS, 1, HOST_ADDRESS, 0, 64, NULL);
  CALL(target_data_op, 1, 6, ompt_target_data_delete, DEVICE_ADDRESS, 1, NULL, 0, 0, NULL);
  CALL(target, ompt_target, END, 1, NULL, 1, NULL);
}

// Before PR 75574 data operations have an id slot of their own, which starts at 1.
static void slots_apart(void) {
  start();
  struct ids ids = {0};
  region(&ids, BEGIN, ompt_target, 1);
  struct ids data = {.target = ids.target, .operation = 1};
  data_op(&data, ompt_target_data_alloc, HOST_ADDRESS, 2, DEVICE_ADDRESS, 1, 64);
  data_op(&data, ompt_target_data_transfer_to_device, HOST_ADDRESS, 2, DEVICE_ADDRESS, 1, 64);
  kernel(&ids);
  data_op(&data, ompt_target_data_transfer_from_device, DEVICE_ADDRESS, 1, HOST_ADDRESS, 2, 64);
  data_op(&data, ompt_target_data_delete, DEVICE_ADDRESS, 1, NULL, -1, 0);
  region(&ids, END, ompt_target, 1);
}

// Before PR 156020 a deferred region loses target_data when its thread takes another task.
// LOCAL: {{^}}  target {{.*}}[device=0 nowait=true
// LOCAL-NEXT: {{^}}    kernel
// LOCAL-NEXT: {{^}}    copy from device [device=0 bytes=8
// LOCAL-NEXT: {{^}}  update {{.*}}[device=1 nowait=true
// LOCAL-NOT: unfinished
static void thread_local_ids(void) {
  start();
  ompt_data_t parent = {0}, first = {0}, second = {0};
  CALL(task_create, &parent, NULL, &first, ompt_task_target, 0, NULL);
  CALL(task_create, &parent, NULL, &second, ompt_task_target, 0, NULL);
  struct ids ids = {.task = &first};
  region(&ids, BEGIN, ompt_target, 0);
  kernel(&ids);
  ids.task = &second;
  region(&ids, BEGIN, ompt_target_update, 1);
  region(&ids, END, ompt_target_update, 1);
  data_op(&ids, ompt_target_data_transfer_from_device, DEVICE_ADDRESS, 0, HOST_ADDRESS, 2, 8);
  region(&ids, END, ompt_target, 0);
}

static void finish_region(struct ids *ids) {
  usual_operations(ids, 1, 2);
  region(ids, END, ompt_target, 1);
}

static void begin_region(struct ids *ids) { region(ids, BEGIN, ompt_target, 1); }

// With PR 156020 target_data lives in the task, and task_data is the generating task.
// MIGRATES: target {{.*}}[device=1 nowait=true creator.thread=0 {{.*}} thread=1]
static void migrates(void) {
  start();
  ompt_data_t generating = {0}, target_task = {0};
  CALL(task_create, &generating, NULL, &target_task, ompt_task_target, 0, NULL);
  struct ids ids = {.task = &generating, .target_task = &target_task};
  on_new_thread(begin_region, &ids);
  on_new_thread(finish_region, &ids);
}

static void host_is_minus_one(void) {
  start();
  struct ids ids = {0};
  begin_region(&ids);
  usual_operations(&ids, 1, -1);
  region(&ids, END, ompt_target, 1);
}

static void whole_region(struct ids *ids) {
  begin_region(ids);
  finish_region(ids);
}

// LLVM 17 announces no hidden helper thread, and flags a target task as explicit.
static void no_thread_begin(void) {
  start();
  ompt_data_t parent = {0}, task = {0};
  CALL(task_create, &parent, NULL, &task, ompt_task_explicit, 0, NULL);
  on_new_thread(whole_region, &(struct ids){.task = &task});
}

// After 22 a memset has its own optype, at times with a copy inside.
// MEMSET: memset {{.*}}[device=1 bytes=64
static void memset_with_copy(void) {
  start();
  struct ids outer = {0}, inner = {0};
  CALL(target_data_op_emi, BEGIN, NULL, &outer.target, &outer.operation, 8, NULL, -1, DEVICE_ADDRESS, 1, 64, NULL);
  data_op(&inner, ompt_target_data_transfer_to_device, HOST_ADDRESS, -1, DEVICE_ADDRESS, 1, 64);
  CALL(target_data_op_emi, END, NULL, &outer.target, &outer.operation, 8, NULL, -1, DEVICE_ADDRESS, 1, 64, NULL);
}

// On GPUs loading makes a small copy, and a direct copy between devices comes as "from device".
// GPU: {{^}}  copy to device {{.*}}[device=0 bytes=16
// GPU: {{^}}  copy between devices {{.*}}[device=1 bytes=64 copy.direction=d2d copy.source_device=0
static void gpu(void) {
  start();
  struct ids ids = {0};
  CALL(device_load, 0, NULL, 0, NULL, 100, NULL, NULL, 0);
  data_op(&ids, ompt_target_data_transfer_to_device, HOST_ADDRESS, 2, DEVICE_ADDRESS, 0, 16);
  data_op(&ids, ompt_target_data_transfer_from_device, DEVICE_ADDRESS, 0, DEVICE_ADDRESS, 1, 64);
}

// After PR 201127 the enter frame cuts the frames of a runtime that is linked into the program.
__attribute__((noinline)) static void runtime_entry(void) {
  task_frame.enter_frame.ptr = __builtin_frame_address(0);
  struct ids ids = {0};
  whole_region(&ids);
  task_frame.enter_frame.ptr = NULL;
}

static void enter_frame(void) {
  start();
  // FRAME: stacktrace="enter_frame llvm.c:[[@LINE+1]] < main scripted.c:{{[0-9]+}}"
  runtime_entry();
  finalize_tool();
}

const struct scenario scenarios[] = {
    {"first_patches", first_patches}, {"slots_apart", slots_apart},
    {"thread_local_ids", thread_local_ids}, {"migrates", migrates},
    {"host_is_minus_one", host_is_minus_one}, {"no_thread_begin", no_thread_begin},
    {"memset", memset_with_copy}, {"gpu", gpu}, {"enter_frame", enter_frame}, {NULL, NULL}};
