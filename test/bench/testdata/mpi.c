// Prints the nanoseconds that are added to a send and to a poll, in each of some rounds. Blocks of calls that the
// loader has bound alternate with blocks that go straight to MPICH.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 20000 };

// With a message to its own rank, each call has a partner to look up.
static double sends(__typeof__(&MPI_Send) send, __typeof__(&MPI_Irecv) receive, __typeof__(&MPI_Wait) wait) {
  int out = 0, in;
  MPI_Request request;
  double began = MPI_Wtime();
  for (int i = 0; i < CALLS; i++) {
    receive(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    wait(&request, MPI_STATUS_IGNORE);
  }
  return (MPI_Wtime() - began) * 1e9 / (3 * CALLS);
}

static double polls(__typeof__(&MPI_Iprobe) probe) {
  int found;
  double began = MPI_Wtime();
  for (int i = 0; i < CALLS; i++) probe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return (MPI_Wtime() - began) * 1e9 / CALLS;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  void *mpich = dlopen("libmpich.so.12", RTLD_LAZY | RTLD_NOLOAD);
  if (!mpich) return 1;
  for (int round = 0; round < atoi(argv[1]); round++) {
#pragma omp target
    ;
    double direct = sends(dlsym(mpich, "MPI_Send"), dlsym(mpich, "MPI_Irecv"), dlsym(mpich, "MPI_Wait"));
    printf("%f ", sends(MPI_Send, MPI_Irecv, MPI_Wait) - direct);
    direct = polls(dlsym(mpich, "MPI_Iprobe"));
    printf("%f\n", polls(MPI_Iprobe) - direct);
  }
  return MPI_Finalize();
}
