// storm [wait]: faults in its second kernel, or there waits for its input to end.
// Before that, a forked child that has offloaded ends by _exit.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  (void)argv;
  int calm = 0;
#pragma omp target map(calm)
  calm++;
  if (fork() == 0) {
#pragma omp target update to(calm)
    _exit(0);
  }
  wait(NULL);
#pragma omp target map(calm) // the last
  {
    char c;
    if (argc == 1) *(volatile int *)0 = calm;
    calm = (int)write(1, "in\n", 3) + (int)read(0, &c, 1);
  }
  return 0;
}
