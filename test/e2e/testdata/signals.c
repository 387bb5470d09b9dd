// Prints the number of each signal that it gets, and ends after SIGTERM.
#include <signal.h>
#include <stdio.h>

int main(void) {
  sigset_t set;
  sigemptyset(&set);
  // Real-time signals queue, so a second delivery cannot merge with the first.
  int wanted[] = {SIGINT, SIGUSR1, SIGTERM, 40, 41};
  for (int i = 0; i < 5; i++) sigaddset(&set, wanted[i]);
  sigprocmask(SIG_BLOCK, &set, NULL);
  setbuf(stdout, NULL);
  puts("ready");
  for (int number = 0; number != SIGTERM; printf("%d\n", number)) sigwait(&set, &number);
}
