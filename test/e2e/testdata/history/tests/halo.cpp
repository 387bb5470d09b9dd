// Each rank computes and exchanges a halo five times.
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include "port.hpp"

constexpr int width = 16; // 128 bytes
static double halo[width];

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
#pragma omp target enter data map(to: halo)
  double *edge = on_device(halo);
  for (int round = 0; round < 5; round++) {
    forall(width, [=](int i) { edge[i] += 1; });
    download(halo, width); // halo
    MPI_Allreduce(MPI_IN_PLACE, halo, width, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
