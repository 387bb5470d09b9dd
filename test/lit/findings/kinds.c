// Each case has a known waste, and with a second argument just misses it.
// RUN: %clang -g -I%inputs %s -o %t
// RUN: for name in REPEATED UNUSED_ALLOC UNUSED_COPY LEAK SMALL DUPLICATE TRIP NONE; do \
// RUN:   %trace OMPTEL_HASH=1 %t $name && %report -f json | findings | FileCheck %s --check-prefix=$name --match-full-lines --implicit-check-not=line= && \
// RUN:   %trace OMPTEL_HASH=1 %t $name miss && %report -f json | findings | grep -v minor | FileCheck %s --check-prefix=MISS || exit 1; done
// RUN: %trace OMPTEL_HASH=1 %t REDUCTION && %report | FileCheck %s --check-prefix=REDUCTION --implicit-check-not=repeated_alloc --implicit-check-not=_transfer --implicit-check-not=round_trip
// MISS-NOT: line=
// MISS: end
#include "cases.h"

enum { N = 512 }; // 4096 bytes
static double a[N], b[N];

static void touch(void) {
#pragma omp target map(alloc: a)
  a[0]++;
}

int main(int argc, char **argv) {
  int miss = argc > 2;
  CASE("REPEATED") for (int i = 0; i < 5; i++) {
    int n = miss ? N - i : N;
    // REPEATED: repeated_alloc line=[[@LINE+1]] count=4 bytes=16384 a
#pragma omp target map(alloc: a[0:n])
    a[0] = 1;
  }
  CASE("UNUSED_ALLOC") {
    touch();
    // UNUSED_ALLOC: unused_alloc line=[[@LINE+1]] count=1 bytes=4096 b
#pragma omp target data map(alloc: b)
    if (miss) {
#pragma omp target
      ;
    }
  }
  CASE("UNUSED_COPY") {
#pragma omp target data map(alloc: a)
    for (int i = 0; i < 3; i++) {
      a[1]++;
      // The first is overwritten, and the last is freed.
      // UNUSED_COPY: unused_transfer line=[[@LINE+1]] count=2 bytes=8192 a
#pragma omp target update to(a)
      if (miss || i == 1) touch();
    }
  }
  CASE("LEAK") {
    // LEAK: leak line=[[@LINE+1]] count=1 bytes=4096 a
#pragma omp target enter data map(to: a)
    touch();
#pragma omp target exit data map(delete: a) if (miss)
  }
  CASE("SMALL") {
#pragma omp target data map(alloc: a)
    {
      for (int i = 0; i < N; i++) a[i] = i;
      for (int i = 0, n = miss ? N : 2; i < N; i += n) {
        // SMALL: small_transfers line=[[@LINE+1]] count=256 bytes=4096 a{{$}}
#pragma omp target update to(a[i:n])
      }
      touch();
    }
  }
  CASE("DUPLICATE") {
#pragma omp target data map(alloc: a)
    for (int i = 0; i < 4; i++) {
      a[N - 1] += miss;
      // DUPLICATE: duplicate_transfer line=[[@LINE+1]] count=3 bytes=12288 a
#pragma omp target update to(a)
      touch();
    }
  }
  CASE("TRIP") {
    b[0] = 5;
    // TRIP: round_trip line=[[@LINE+1]] count=1 bytes=4096 b
#pragma omp target map(tofrom: a, b)
    a[0] = 1 + (b[1] += miss);
  }
  // NONE: no_offload line=0 count=1 bytes=0
  CASE("NONE") {
#pragma omp target if (miss)
    ;
  }
  // REDUCTION: --format json has {{[0-9]}} smaller finding
  CASE("REDUCTION") for (int i = 0; i < 500; i++) {
    double sum = 0;
#pragma omp target teams distribute reduction(+: sum) num_teams(1)
    for (int k = 0; k < 8; k++) sum += k;
  }
}
