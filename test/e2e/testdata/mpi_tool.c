// Another tool of MPI's profiling interface.
#include <mpi.h>
#include <stdio.h>

static int reductions;

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm communicator) {
  int error = PMPI_Allreduce(in, out, count, type, op, communicator);
  reductions++;
  return error;
}

int MPI_Finalize(void) {
  printf("the tool saw %d\n", reductions);
  return PMPI_Finalize();
}
