// A source file that shares no folder with the compiler's keeps its absolute path, in its callers too.
// RUN: cd /dev && %clang -g -O0 %s -o %t && cd - && %trace OMPTEL_STACKS=1 %t
// RUN: %report -f json | grep '"file"' | sort -u | tr -d ' ' | sort -u | FileCheck %s -DPATH=%s --match-full-lines --implicit-check-not=file
// CHECK: "file":"[[PATH]]",
static void inner(void) {
#pragma omp target
  ;
}

int main(void) { inner(); }
