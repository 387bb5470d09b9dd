// Eight threads, two on each of four devices, with 50 regions each.
// RUN: %cc -g %s -o %t && %trace %t && %dump > %t.txt
// RUN: FileCheck %s < %t.txt
// Each region has its own five operations, on its own device and of its own size.
// RUN: awk '/^  target/ {if (n) print line; n++; line=$4} /^    / {line = line " " $1; for (i=2;i<=NF;i++) if ($i ~ /device=|bytes=/) line = line " " $i} END {print line}' %t.txt \
// RUN:   | tr -d '[]' | sort | uniq -c | FileCheck %s --check-prefix=SHAPES --implicit-check-not=alloc
#include <omp.h>

// CHECK: complete=true lost=0 unmatched=0
// SHAPES: 100 device=0 alloc device=0 bytes=8 copy device=0 bytes=8 kernel device=0 copy device=0 bytes=8 free device=0 bytes=8
// SHAPES: 100 device=1 alloc device=1 bytes=16 copy device=1 bytes=16 kernel device=1 copy device=1 bytes=16 free device=1 bytes=16
// SHAPES: 100 device=2 alloc device=2 bytes=24 copy device=2 bytes=24 kernel device=2 copy device=2 bytes=24 free device=2 bytes=24
// SHAPES: 100 device=3 alloc device=3 bytes=32 copy device=3 bytes=32 kernel device=3 copy device=3 bytes=32 free device=3 bytes=32
int main(void) {
#pragma omp parallel num_threads(8)
  {
    double a[4] = {0};
    int device = omp_get_thread_num() % 4;
    for (int i = 0; i < 50; i++) {
#pragma omp target device(device) map(tofrom: a[0:device + 1])
      a[0]++;
    }
  }
}
