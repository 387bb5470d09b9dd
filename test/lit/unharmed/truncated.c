// A journal that is cut short while the program runs stops the recording, and not the program.
// RUN: %clang -g -I%inputs %s -o %t
// RUN: for size in %if sanitized %{5000%} %else %{0 5000 70000%}; do for name in PLAIN HANDLER BLOCKED LATE_HANDLER LATE_BLOCKED; do \
// RUN:   unharmed %t %t $name $size | FileCheck %s --check-prefix=FINE && \
// RUN:   cat %t.{full,live,record}.err | grep -c 'recording stopped' | grep -qx 3 || exit 1; done; done
// FINE: 40000
// FINE-NEXT: status 0
//
// The program's own SIGBUS still reaches its handler, or ends it.
// RUN: unharmed %t %t HANDLER 0 own | FileCheck %s --check-prefix=HANDLED
// HANDLED: 40000
// HANDLED-NEXT: handled
// HANDLED-NEXT: status 3
// RUN: rm -rf %t.trace && (omptel run -q -o %t.trace %t LATE_HANDLER 0 own; echo "status $?") | FileCheck %s --check-prefix=HANDLED
// RUN: unharmed %t %t PLAIN 0 own | FileCheck %s --check-prefix=ENDED
// ENDED: 40000
// ENDED-NEXT: status 135
#include "cases.h"

#include <glob.h>
#include <signal.h>
#include <sys/mman.h>

static void handler(int number) {
  (void)number;
  puts("handled");
  _exit(3);
}

static void truncate_journal(long size) {
  char pattern[4096];
  glob_t found;
  snprintf(pattern, sizeof pattern, "%s/*.omptel", getenv("OMPTEL_OUTPUT"));
  if (!glob(pattern, 0, NULL, &found) && truncate(found.gl_pathv[0], size)) abort();
}

int main(int argc, char **argv) {
  setbuf(stdout, NULL);
  CASE("HANDLER") signal(SIGBUS, handler);
  sigset_t all;
  sigfillset(&all);
  CASE("BLOCKED") sigprocmask(SIG_BLOCK, &all, NULL);
  int regions = offload(20000);
  CASE("LATE_HANDLER") signal(SIGBUS, handler);
  CASE("LATE_BLOCKED") sigprocmask(SIG_BLOCK, &all, NULL);
  truncate_journal(atol(argv[2]));
  usleep(200000); // for the threads that read the journal
  printf("%d\n", regions + offload(20000));
  if (argc > 3) return *(volatile char *)mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
}
