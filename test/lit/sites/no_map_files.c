// Before Linux 4.3 only root may read /proc/self/map_files. The program's file is then found in /proc/self/maps.
// RUN: %clang -g -I%inputs -Wl,--export-dynamic-symbol=readlink %s -o %t
// RUN: %trace OMPTEL_MODE=record %t | FileCheck %s --check-prefix=ASKED && %dump | FileCheck %s
// ASKED: refused
#include "cases.h"

#include <errno.h>
#include <fcntl.h>

ssize_t readlink(const char *path, char *target, size_t size) {
  if (!strstr(path, "/map_files/")) return readlinkat(AT_FDCWD, path, target, size);
  puts("refused");
  errno = EPERM;
  return -1;
}

int main(void) {
  // CHECK: target main no_map_files.c:[[@LINE+1]]
#pragma omp target
  {}
}
