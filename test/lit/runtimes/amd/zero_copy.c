// On an APU, or with OMPX_APU_MAPS, the plugin maps in place if the GPU has XNACK. The report says so, and only then.
// RUN: %amdcc -g %s -o %t
// DEFINE: %{run} = rm -rf %t.trace && env LD_LIBRARY_PATH=%hsa OMPX_APU_MAPS=1
// DEFINE: %{omptel} = omptel run -q -o %t.trace
// DEFINE: %{says} = (env COLUMNS=400 %report && %report -f json) | FileCheck %s --check-prefix
// RUN: %{run} HSA_XNACK=1 %{omptel} %t maps && %{says}=SHARED
// SHARED: The device used the host's memory in place (zero-copy
// SHARED: could not see what map clauses allocate and copy
// The update and the firstprivate array are still copied.
// SHARED: copies to device 2 {{.*}} 864 B
// SHARED-NOT: copies from device
// SHARED: "shared_memory": "zero_copy"
// RUN: (%report --fail-on unused_transfer 2>&1 || echo status $?) | FileCheck %s --check-prefix=BLIND
// RUN: %{run} HSA_XNACK=1 %{omptel} --check %t maps && (%report --fail-on mistakes 2>&1 || echo status $?) | FileCheck %s --check-prefix=BLIND
// BLIND: cannot be judged: {{.*}} used the host's memory in place
// BLIND-NEXT: status 2

// Without XNACK the variable does nothing. A declare target variable needs no allocation anywhere.
// RUN: %{run} %{omptel} %t maps && %{says}=COPIES --implicit-check-not='in place' --implicit-check-not=shared_memory
// COPIES: copies from device 1 {{.*}} 400 B
// RUN: %{run} %{omptel} %t && %{says}=GLOBAL --implicit-check-not='in place' --implicit-check-not=shared_memory
// GLOBAL: kernels 1

// Without the map clauses, only the variables speak for it.
// RUN: %amdcc %root/test/cuda/programs/plain.c -o %t.plain
// RUN: %{run} HSA_XNACK=1 %{omptel} --no-names %t.plain && %{says}=LIKELY
// LIKELY: so it probably did
// LIKELY: "shared_memory": "likely_zero_copy"
double table[100];
#pragma omp declare target(table)

int main(int argc, char **argv) {
  (void)argv;
  int a[100] = {0};
  double weights[8] = {1};
#pragma omp target update to(table)
#pragma omp target map(to: table[10:20]) firstprivate(weights)
  table[10] += weights[0];
  if (argc > 1) {
#pragma omp target map(tofrom: a)
    a[0]++;
  }
}
