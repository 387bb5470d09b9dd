// A gate on a mistake does not pass a trace that may lack it, and a part that is missing makes no mistake.
// RUN: %clang -g -I%inputs %s -o %t
// DEFINE: %{check} = rm -rf %t.trace && omptel run -q --check -o %t.trace
// DEFINE: %{gate} = (%report --fail-on stale_device_data,ignored_map 2>&1; echo "status $?") | tr -s ' \n' ' ' | FileCheck %s --check-prefix
//
// RUN: %{check} %t && %{gate}=CLEAN
// CLEAN: --check looked for mapping mistakes in {{.*}} found none. {{.*}} cannot see
// CLEAN-NOT: waited for the host
// CLEAN: status 0
// RUN: %{check} %t STALE && %{gate}=FOUND
// FOUND: stale_device_data {{.*}} status 1
//
// RUN: export OMPTEL_MAX_SIZE=300KiB && %{check} %t STALE && unset OMPTEL_MAX_SIZE && %{gate}=UNKNOWN
// RUN: (%{check} %t KILLED; true) && %{gate}=UNKNOWN
// UNKNOWN: cannot be judged: {{.*}} status 2
//
// Each chunk is damaged in turn, and so the one with the update is.
// RUN: %{check} %t && journal=$(echo %t.trace/*.omptel) && cp $journal %t.whole
// RUN: for at in $(seq 70000 32768 $(stat -c %%s %t.whole)); do cp %t.whole $journal && \
// RUN:   head -c 64 /dev/zero | tr '\0' '\377' | dd of=$journal bs=1 seek=$at conv=notrunc status=none && \
// RUN:   mistakes %t.trace 2>/dev/null | not grep line= && %{gate}=UNKNOWN || exit 1; done
#include "cases.h"

#include <signal.h>

int main(int argc, char **argv) {
  static int field[64];
#pragma omp target enter data map(to: field)
  // This copies nothing back, and needs not, since the update below does.
#pragma omp target map(tofrom: field)
  field[0] = 1;
  offload(1500);
#pragma omp target update from(field)
  usleep(100000); // a gap, for which a run without --check would get advice
  offload(1500);
  CASE("KILLED") raise(SIGKILL);
  CASE("STALE") {
    field[0] = 2;
#pragma omp target map(to: field)
    field[1] = field[0];
  }
#pragma omp target exit data map(delete: field)
}
