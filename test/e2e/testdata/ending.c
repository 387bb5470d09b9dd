// Offloads at each of 10 steps, unless argv[1] names a way to end at the third.
// With MPI, only rank 1 ends that way.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static void step(void) {
  int u[8] = {0};
#pragma omp target map(tofrom : u)
  u[0]++;
}

int main(int argc, char **argv) {
  const char *how = argc > 1 ? argv[1] : "";
#ifdef WITH_MPI
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 1) how = "";
#endif
  for (int i = 0; i < 3; i++) step();
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD); // so no rank is killed inside a region
  if (!strcmp(how, "abort")) MPI_Abort(MPI_COMM_WORLD, 3);
  MPI_Finalize();
#endif
  if (!strcmp(how, "fail")) return 1;
  if (!strcmp(how, "kill")) raise(SIGKILL);
  if (!strcmp(how, "exec")) execl(argv[0], argv[0], NULL);
  if (!strcmp(how, "wait")) {
    puts("waiting");
    fflush(stdout);
    getchar();
  }
  if (strstr(how, "worker")) {
    if (!fork()) {
      step();
      if (!strcmp(how, "killed worker")) raise(SIGKILL);
      _exit(0);
    }
  }
  if (!strcmp(how, "killed child") && !fork()) execl(argv[0], argv[0], "kill", NULL);
  wait(NULL);
  for (int i = 3; i < 10; i++) step();
  if (!strcmp(how, "_exit")) _exit(0);
  if (!strcmp(how, "become")) execlp("true", "true", NULL);
  if (!strcmp(how, "daemon")) return daemon(1, 1);
}
