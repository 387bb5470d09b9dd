// What looks like waste and is none, beside the waste that it looks like.
// RUN: %clang -g -I%inputs %s -o %t
// DEFINE: %{findings} = %report -f json | findings | grep -v minor
// RUN: for name in LIBRARY SPARE FETCH ONE_TEAM ADDRESS ZEROS; do \
// RUN:   rm -rf %t.trace && omptel run -q --names $(test $name = ZEROS && echo --hash) -o %t.trace -- %t $name && \
// RUN:   %{findings} | FileCheck %s --check-prefix=$name --match-full-lines --implicit-check-not=line= && \
// RUN:   rm -rf %t.trace && omptel run -q --names $(test $name = ZEROS && echo --hash) -o %t.trace -- %t $name miss && \
// RUN:   %{findings} | not grep line= || exit 1; done
#include "cases.h"

enum { N = 512 };

// Both arrays lie at one address of the stack.
static __attribute__((noinline)) void mass(void) {
  double m[N] = {1};
  // ADDRESS: repeated_alloc line=[[@LINE+1]] count=1 bytes=4096 m
#pragma omp target map(to: m)
  m[0]++;
}

static __attribute__((noinline)) void heat(void) {
  double q[N] = {1};
#pragma omp target map(to: q)
  q[0]++;
}

int main(int argc, char **argv) {
  int miss = argc > 2;
  double *u = calloc(N, sizeof *u), *v = calloc(N, sizeof *v);
  offload(1);
  CASE("LIBRARY") {
    // LIBRARY: unused_alloc line=[[@LINE+2]] count=1 bytes=4096 u[0:N]
    // LIBRARY: unused_transfer line=[[@LINE+1]] count=1 bytes=4096 u[0:N]
#pragma omp target data map(to: u[0:N])
    if (miss) {
#pragma omp target data use_device_ptr(u)
      printf("%g\n", u[0]);
    }
  }
  CASE("SPARE") {
    // SPARE: unused_transfer line=[[@LINE+1]] count=1 bytes=4096 v[0:N]
#pragma omp target data map(to: u[0:N], v[0:N])
    {
      double *used = miss ? v + 7 : u;
#pragma omp target
      u[0] = used[0];
    }
  }
  CASE("FETCH") {
#pragma omp target data map(alloc: u[0:N])
    for (int i = 0; i < 3; i++) {
#pragma omp target if (miss || i == 0)
      u[0] = 1;
      // FETCH: duplicate_transfer line=[[@LINE+1]] count=2 bytes=8192 u[0:N]
#pragma omp target update from(u[0:N])
    }
  }
  CASE("ONE_TEAM") {
    // ONE_TEAM: single_team line=[[@LINE+1]] count=1 bytes=0
#pragma omp target teams num_teams(1 + miss)
    usleep(400000);
  }
  CASE("ADDRESS") mass(), (miss ? heat : mass)();
  CASE("ZEROS") {
    // ZEROS: round_trip line=[[@LINE+1]] count=1 bytes=4096 v[0:N]
#pragma omp target map(tofrom: u[0:N], v[0:N])
    u[0] = 1, v[0] = miss;
  }
}
