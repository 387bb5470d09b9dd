// A program installs several handlers of SIGBUS in turn, and each calls the one that it replaced. The tool puts
// its own in front of each, and the signal still passes through all of the program's, newest first.
// RUN: %clang -g -I%inputs %s -o %t && unharmed %t %t | FileCheck %s
// CHECK: third
// CHECK-NEXT: second
// CHECK-NEXT: first
// CHECK-NEXT: status 3
#include "cases.h"

#include <signal.h>

static struct sigaction before_second, before_third;

static void first(int number, siginfo_t *info, void *context) {
  (void)number, (void)info, (void)context;
  puts("first");
  _exit(3);
}

static void second(int number, siginfo_t *info, void *context) {
  puts("second");
  before_second.sa_sigaction(number, info, context);
}

static void third(int number, siginfo_t *info, void *context) {
  puts("third");
  before_third.sa_sigaction(number, info, context);
}

static void install(void (*handler)(int, siginfo_t *, void *), struct sigaction *before) {
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, before);
  usleep(1000); // after a pause the tool looks at the handler again
  offload(1);
}

int main(void) {
  setbuf(stdout, NULL);
  offload(1);
  install(first, NULL);
  install(second, &before_second);
  install(third, &before_third);
  raise(SIGBUS);
}
