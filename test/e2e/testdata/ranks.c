// Each rank runs (rank + 1) * 100 regions, and rank 1 sleeps in one more.
#include <mpi.h>
#include <unistd.h>

static void work(int regions) {
  for (int i = 0, x = 0; i < regions; i++) {
#pragma omp target map(tofrom: x)
    x++;
  }
}

static void nap(int microseconds) {
#pragma omp target
  usleep(microseconds);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  work((rank + 1) * 100);
  nap(rank == 1 ? 1000000 : 0);
  return MPI_Finalize();
}
