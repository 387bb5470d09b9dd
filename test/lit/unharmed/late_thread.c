// A thread goes on offloading while main returns. Untraced, it now and then reaches the runtime after
// that has shut down. Traced, it waits from the exit's beginning, whatever the host plugin calls its image.
// RUN: %cc -g -I%inputs %s -o %t
// RUN: clang-22 -shared -fPIC -DRENAME %s -o %t.so
// RUN: for preload in '' %t.so; do for endpoint in '' http://127.0.0.1:1; do \
// RUN:   %trace LD_PRELOAD=$preload OTEL_EXPORTER_OTLP_ENDPOINT=$endpoint %t | FileCheck %s || exit 1; done; done
// CHECK: regions begun during the exit: {{[01]$}}
#ifdef RENAME
// LLVM 23 has a dash for the underscore in tmpfile_XXXXXX.
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

int mkstemp(char *path) {
  char *underscore = strrchr(path, '_');
  if (underscore) *underscore = '-';
  return mkostemp(path, 0);
}
#else
#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int regions;

static void *offload_for_ever(void *unused) {
  for (;;) regions += offload(1);
  return unused;
}

// Destructors run after the exit's handlers, and before the libraries' destructors.
__attribute__((destructor)) static void count(void) {
  int before = regions;
  usleep(20000);
  printf("regions begun during the exit: %d\n", regions - before);
}

int main(void) {
  pthread_t thread;
  offload(1);
  pthread_create(&thread, NULL, offload_for_ever, NULL);
  while (regions < 100) usleep(1000);
}
#endif
