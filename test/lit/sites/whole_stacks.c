// A stack is whole, or says that it is cut.
// RUN: echo 'void bare(void (*f)(void)) { f(); __asm__ volatile(""); }' | %hostcc -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables -c -xc - -o %t.o
// RUN: %cc -g %s %t.o -o %t && %trace OMPTEL_STACKS=1 %t
// RUN: %dump | sed -E 's/ whole_stacks.c:[0-9]+//g' | grep stacktrace | FileCheck %s
#include <omp.h>

#define FUNCTION __attribute__((noinline, disable_tail_calls)) static void
void bare(void (*f)(void));
static int x;

FUNCTION leaf(void) {
#pragma omp target update to(x)
}

FUNCTION with_large_frame(void) {
  volatile char room[512];
  room[0] = 0;
  leaf();
  (void)room[0];
}

// LLVM leaves the task's enter frame set after each of these constructs.
FUNCTION serial_region(int n) {
#pragma omp parallel if (n > 1000)
  x++;
}

FUNCTION teams_kernel(void) {
#pragma omp target teams distribute parallel for num_teams(2)
  for (int i = 0; i < 2; i++)
    ;
}

FUNCTION task_with_dependence(void) {
#pragma omp task depend(inout: x)
  with_large_frame();
#pragma omp taskwait
}

FUNCTION workers(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) leaf();
}

FUNCTION other_caller(void) { workers(); }

FUNCTION nested_workers(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) workers();
}

FUNCTION make_task(void) {
#pragma omp task
  leaf();
}

FUNCTION deferred_task(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  make_task();
}

FUNCTION recurse(int depth) {
  if (depth) recurse(depth - 1); else leaf();
}

FUNCTION routines(void) {
  void *device = omp_target_alloc(sizeof x, 0);
  omp_target_memcpy(device, &x, sizeof x, 0, 0, 0, omp_get_initial_device());
  omp_target_free(device, 0);
  omp_free(omp_alloc(8, llvm_omp_target_device_mem_alloc), llvm_omp_target_device_mem_alloc);
}

int main(void) {
  // CHECK: "leaf < with_large_frame < main"
  serial_region(8);
  with_large_frame();
  // CHECK-NEXT: "teams_kernel < main"
  // CHECK-NEXT: "leaf < with_large_frame < main"
  teams_kernel();
  with_large_frame();
  // CHECK-NEXT: "leaf < with_large_frame < {{(task_with_dependence < )+}}main"
  task_with_dependence();
  // CHECK-NEXT: "leaf < {{(workers < )+}}main"
  workers();
  // CHECK-NEXT: "leaf < {{(workers < )+}}other_caller < main"
  other_caller();
  // CHECK-NEXT: "leaf < {{(workers < )+(nested_workers < )+}}main"
  nested_workers();
  // CHECK-NEXT: "leaf < {{(make_task < )+}}(outer calls unknown)"
  deferred_task();
  // CHECK-NEXT: "leaf < {{(recurse < ){201}main}}"
  recurse(200);
  // CHECK-NEXT: "leaf < {{(recurse < )+}}(outer calls unknown)"
  recurse(2000);
  // CHECK-NEXT: "leaf < bare {{[^ ]*}} < (outer calls unknown)"
  bare(leaf);
  // CHECK-NEXT: alloc {{.*}}"routines < main"
  // CHECK-NEXT: copy to device {{.*}}"routines < main"
  // CHECK-NEXT: free {{.*}}"routines < main"
  // CHECK-NEXT: alloc {{.*}}"routines < main"
  // CHECK-NEXT: free {{.*}}"routines < main"
  routines();
}
