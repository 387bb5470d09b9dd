// An MPI program of three rounds. Each rank writes its pid to pid.RANK, keeps (rank + 1) MiB on
// the device, and runs 10 * (rank + 1) kernels in a round. Round N waits for a file round.N.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char resident[4 << 20], in[4096], out[1024];

int main(int argc, char **argv) {
  int rank;
  char name[32];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  snprintf(name, sizeof name, "pid.%d", rank);
  FILE *file = fopen(name, "w");
  fprintf(file, "%d", getpid());
  fclose(file);

  int size = (rank + 1) << 20;
  char *kept = resident, *from = in, *to = out;
#pragma omp target enter data map(to: kept[0:size])
  for (int round = 1; round <= 3; round++) {
    snprintf(name, sizeof name, "round.%d", round);
    while (access(name, F_OK)) usleep(10000);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 10 * (rank + 1); i++) {
#pragma omp target map(to: from[0:sizeof in]) map(from: to[0:sizeof out])
      to[0] = from[0];
    }
  }
#pragma omp target exit data map(delete: kept[0:size])
  return MPI_Finalize();
}
