// A peer reads a large message from the sender's memory, where no load shows it. The launcher is not observed.
// RUN: %clang -g -O1 -I/usr/include/x86_64-linux-gnu/mpich %s -o %t -lmpich
// RUN: %observe env UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts 127.0.0.1 -n 2 %t && marked %t.trace %s
#include <mpi.h>
#include <stdlib.h>

enum { N = 1 << 17 };

int main(int count, char **arguments) {
  int rank;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double *out = calloc(N, 8), *in = calloc(N, 8), *grid = calloc(N, 8), *sums = calloc(N, 8), sum = 0;
  MPI_Datatype column;
  MPI_Type_vector(N / 2, 1, 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
#pragma omp target data map(to: out[0:N], in[0:N], grid[0:N], sums[0:N])
  {
#pragma omp target
    for (int i = 0; i < N; i++) out[i] = sums[i] = 1, grid[i | 1] = 1;
    MPI_Request request;
    MPI_Irecv(in, N, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(out, N, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD); // WRONG stale_host_data out written=-3 "in MPI_Send"
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, sums, N, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // WRONG stale_host_data sums
    // Right: the column has none of the kernel's elements, and a library may be given a device's memory.
    MPI_Sendrecv_replace(grid, 1, column, !rank, 0, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp target data use_device_ptr(out)
    MPI_Sendrecv(out, N, MPI_DOUBLE, !rank, 0, in, N, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp target map(tofrom: sum)
    sum = in[N / 2]; // WRONG stale_device_data in written=-2
  }
  MPI_Finalize();
}
