// The recorder's encoding gives back each event of a seeded random program. It has loops, which are
// predicted, and thousands of pragmas, which fill the table of patterns and collide in its index.
// RUN: %scripted %s -o %t && %trace %t random > %t.expected
// RUN: %dump --events | sed -nE 's/.* (target begin|target end) .*/\1/p; s/.* data_op begin .*optype=([0-9]+) .* src=0x([0-9a-f]+) bytes=([0-9]+) .*/\1 \2 \3/p' | diff - %t.expected
// RUN: %report --format json | FileCheck %s
// CHECK: "unmatched_events": 0
#include <stdio.h>
#include <stdlib.h>

#include "scripted.h"

enum { PRAGMAS = 5000, STATEMENTS = 12000 };
static char code[PRAGMAS];

static void construct(struct ids *ids, unsigned seed) {
  ids->code = &code[rand_r(&seed) % PRAGMAS];
  region(ids, BEGIN, ompt_target_update, 0);
  puts("target begin");
  for (int copies = rand_r(&seed) % 4; copies--;) {
    uintptr_t host = 1 + ((uintptr_t)rand_r(&seed) << rand_r(&seed) % 32);
    size_t bytes = (size_t)rand_r(&seed) >> rand_r(&seed) % 31;
    data_op(ids, ompt_target_data_transfer_to_device, (void *)host, 1, DEVICE_ADDRESS, 0, bytes);
    printf("%d %lx %zu\n", ompt_target_data_transfer_to_device, (unsigned long)host, bytes);
  }
  region(ids, END, ompt_target_update, 0);
  puts("target end");
}

static void random_program(void) {
  start_tool("LLVM OMP");
  init_device(0, NULL);
  struct ids ids = {0};
  srand(1);
  for (int i = 0; i < STATEMENTS; i++) {
    int turns = rand() % 500 ? 1 : 300, length = 1 + rand() % 3, first = rand();
    for (int step = 0; step < turns * length; step++) construct(&ids, (unsigned)first + step % length);
  }
}

const struct scenario scenarios[] = {{"random", random_program}, {0}};
