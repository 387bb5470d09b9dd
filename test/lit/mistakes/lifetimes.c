// What the check can tell of a mapping's life, and of the runtime's aborts. --ignore leaves a finding out.
// RUN: %cc -g -fopenmp-version=51 %s -o %t
// DEFINE: %{run} = rm -rf %t.trace && { omptel run -q --check -o %t.trace %t
// DEFINE: %{says} = || true; } && mistakes %t.trace | FileCheck %s --implicit-check-not=line= --check-prefix
// The heap's case needs realloc to keep the address, which AddressSanitizer's never does.
// RUN: %if !sanitized %{ %{run} heap %{says}=HEAP && \
// RUN:   not %report --fail-on mistakes && not %report --fail-on mistakes --ignore lifetimes.c:other && \
// RUN:   %report --fail-on mistakes --ignore 'lifetimes.c:heap' | grep -F -- '--ignore has left out 2 findings' %}
// RUN: %{run} stack %{says}=STACK
// RUN: %{run} unset %{says}=UNSET
// RUN: %{run} absent %{says}=ABSENT
// RUN: %{run} part %{says}=PART
#include <stdlib.h>
#include <string.h>

enum { N = 2000 };
#define CASE __attribute__((noinline)) static void

CASE heap(void) {
  double *old = calloc(N, 8);
  // HEAP: freed_while_mapped line=[[@LINE+1]] count=1 bytes=16000 old[0:N]: {{.*}} at lifetimes.c:[[@LINE+2]] (called from main
#pragma omp target enter data map(to: old[0:N])
  double *volatile fresh = realloc(old, 8 * N), *again = fresh;
  again[0] = 5;
  // HEAP-SAME: At lifetimes.c:[[@LINE+1]], again[0:N] had its address{{.*}}add a target exit data
#pragma omp target map(again[0:N])
  again[0] *= 2;
}

CASE leaves(void) {
  int small[256] = {1};
  // STACK: freed_while_mapped line=[[@LINE+1]] {{.*}} small: {{.*}} function returned {{.*}} big had its address, so the runtime aborted
#pragma omp target enter data map(to: small)
}

CASE meets(void) {
  int big[4096] = {2};
#pragma omp target map(big)
  big[1] = big[0];
}

CASE unset(void) {
  double *v = calloc(N, 8), *result = calloc(N, 8);
#pragma omp target data map(alloc: v[0:N]) map(from: result[0:N])
  // UNSET: ignored_map line=[[@LINE+1]] {{.*}} v[0:N]: {{.*}} never been copied
#pragma omp target map(to: v[0:N]) map(tofrom: result[0:N])
  result[0] = v[0];
}

#pragma omp declare target
int always_there[4];
#pragma omp end declare target

CASE absent(void) {
  int a[500] = {0}, b[500] = {0};
#pragma omp target enter data map(to: a)
  // ABSENT: not_present line=[[@LINE+1]] {{.*}} b: {{.*}} with present names b,
#pragma omp target map(present, tofrom: always_there, a, b)
  b[0] = a[0] + always_there[0];
}

CASE part(void) {
  double *v = calloc(N, 8);
#pragma omp target enter data map(to: v[0:10])
  // PART: not_present line=[[@LINE+1]] {{.*}} v[0:N]: {{.*}} v[0:10] was mapped at lifetimes.c:[[@LINE-1]]
#pragma omp target map(v[0:N])
  v[0] = 1;
}

int main(int count, char **arguments) {
  const char *which = arguments[count - 1];
  if (!strcmp(which, "heap")) heap();
  if (!strcmp(which, "stack")) leaves(), meets();
  if (!strcmp(which, "unset")) unset();
  if (!strcmp(which, "absent")) absent();
  if (!strcmp(which, "part")) part();
  return 0;
}
