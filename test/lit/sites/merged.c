// The optimiser makes one call of these two, so neither line can be claimed.
// RUN: %clang -Os -g %s -o %t && llvm-objdump -d %t | grep -cE '(call|bl).*data_update' | grep -qx 1
// RUN: %trace %t && %dump -v | FileCheck %s
// CHECK: update main
// CHECK-NOT: code.line.number
int a[4], b[4];
#pragma omp declare target(a, b)

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) {
#pragma omp target update to(a)
  } else {
#pragma omp target update to(b)
  }
}
