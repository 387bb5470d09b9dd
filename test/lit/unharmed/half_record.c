// A signal handler calls exit while its thread is in the middle of a record, and an exit handler records more.
// Those records must not be encoded against the half-made one, which no reader has.
// RUN: %clang -g %s -o %t
// RUN: %trace OMPTEL_MODE=record %t
// RUN: %dump --events 2>&1 | tail -n 20 | FileCheck %s
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BEGIN_RANGE = 64, END_RANGE = 65 };

// A slot's first pages, which have its header, stay writable. So the fault comes as a record's bytes are stored.
static void protect_slots(int protection) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[4096], *start, *end;
  while (fgets(line, sizeof line, maps))
    if (strstr(line, ".omptel\n") && sscanf(line, "%p-%p", (void **)&start, (void **)&end) == 2 && (start += 2 * getpagesize()) < end)
      mprotect(start, end - start, protection);
  fclose(maps);
}

static void range(const char *name) {
  omp_control_tool(BEGIN_RANGE, 0, (void *)name);
  omp_control_tool(END_RANGE, 0, NULL);
}

static void on_fault(int number) {
  (void)number;
  protect_slots(PROT_READ | PROT_WRITE);
  exit(0);
}

// CHECK: range begin id=[[ID:0x[0-9a-f]+]] {{.*}}"at exit"
// CHECK-NEXT: range end id=[[ID]]
// CHECK-NOT: warning
static void at_exit(void) { range("at exit"); }

int main(void) {
#pragma omp target
  ;
  omp_get_max_threads(); // until such a call, libomp answers that there is no tool
  atexit(at_exit);
  signal(SIGSEGV, on_fault);
  protect_slots(PROT_READ);
  for (int i = 0; i < 100000; i++) range("step");
  return 1;
}
