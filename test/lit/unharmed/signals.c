// RUN: %clang -g -I%inputs %s -o %t -lm
// RUN: for name in SIGWAIT BLOCKED HANDLERS TRAPS FAULT SENT; do \
// RUN:   unharmed %t %t $name | FileCheck %s --check-prefix=$name && \
// RUN:   omptel dump --events %t.full | grep -c by=go || exit 1; done
#include "cases.h"

#include <fenv.h>
#include <signal.h>
#include <sys/time.h>

// A signal sent to the process must stay pending, and not go to a thread of the tool.
static void send_and_wait(const int *numbers, int count) {
  sigset_t set;
  sigemptyset(&set);
  for (int i = 0; i < count; i++) sigaddset(&set, numbers[i]);
  sigprocmask(SIG_BLOCK, &set, NULL);
  int received = 0;
  for (int round = 0; round < 30; round++) {
    offload(300);
    for (int i = 0; i < count; i++) kill(getpid(), numbers[i]);
    usleep(5000);
    while (sigtimedwait(&set, NULL, &(struct timespec){0, 0}) > 0) received++;
  }
  printf("received %d\n", received);
}

static void handler(int number) { (void)number; }

int main(int argc, char **argv) {
  setbuf(stdout, NULL);
  // SIGWAIT: received 60
  CASE("SIGWAIT") send_and_wait((int[]){SIGTERM, SIGUSR1}, 2);
  // BLOCKED: received 150
  CASE("BLOCKED") send_and_wait((int[]){SIGCHLD, SIGPROF, SIGRTMIN, SIGURG, SIGTRAP}, 5);

  // HANDLERS: SigIgn
  // HANDLERS: status 0
  CASE("HANDLERS") {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGUSR2, handler);
    offload(1);
    for (int number = 1; number < NSIG; number++) {
      struct sigaction action;
      if (number == SIGSEGV || number == SIGBUS || number == SIGSTKFLT || sigaction(number, NULL, &action)) continue;
      printf("%d %d %x\n", number, action.sa_handler == SIG_DFL, action.sa_flags);
    }
    return system("grep -E 'SigIgn|SigBlk' /proc/self/status");
  }

  // TRAPS: 20000
  // TRAPS-NEXT: status 136
  CASE("TRAPS") {
    feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    printf("%d\n", offload(20000));
    volatile double zero = 0;
    printf("%f\n", 1 / zero);
  }
  // FAULT: status 139
  CASE("FAULT") *(volatile int *)(size_t)offload(1) = 0;
  // SENT: status 139
  CASE("SENT") {
    kill(getpid(), SIGSEGV);
    sleep(5);
  }
}
