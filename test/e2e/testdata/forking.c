// Two forked workers offload and end by _exit. With an argument, the parent offloads too.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

static void offload(void) {
#pragma omp target
  ;
}

int main(int argc, char **argv) {
  if (argc > 1 && argv[1]) offload();
  for (int i = 0; i < 2; i++) {
    if (!fork()) offload(), _exit(0);
    wait(NULL);
  }
}
