// Rank 1 is late for a reduction, which both ranks give a value that is still on the device.
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  double a[64] = {0}, sum;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 3; step++) {
#pragma omp target map(to: a)
    a[0] += 1;
    if (rank == 1) usleep(200000);
    MPI_Allreduce(a, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
