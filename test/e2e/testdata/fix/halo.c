// Two ranks exchange a part of an array. Its update must follow the call that completes the receive.
#include <mpi.h>
#include <stdio.h>

enum { N = 300, HALO = 20 };

int main(void) {
  int rank;
  long u[N] = {0}, out[HALO], in[HALO];
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int t = 0; t < 5; t++) {
    MPI_Request request;
    MPI_Irecv(in, HALO, MPI_LONG, !rank, 0, MPI_COMM_WORLD, &request);
#pragma omp target map(u, out)
    for (int i = 0; i < HALO; i++) out[i] = u[i] + rank + t;
    MPI_Send(out, HALO, MPI_LONG, !rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#pragma omp target map(u, in)
    for (int i = 0; i < N; i++) u[i] += in[i % HALO];
#pragma omp target map(u, in)
    for (int i = 0; i < N; i++) u[i] += in[0];
  }
  if (!rank) printf("%ld\n", u[3]);
  MPI_Finalize();
}
