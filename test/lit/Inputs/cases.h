// For a test program whose first argument chooses what it does.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CASE(name) if (argc > 1 && !strcmp(argv[1], name))

static inline int offload(int regions) {
  int x = 0;
  for (int i = 0; i < regions; i++) {
#pragma omp target map(tofrom: x)
    x++;
  }
  return x;
}
