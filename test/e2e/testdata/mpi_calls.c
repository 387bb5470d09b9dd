// mpi_calls HOW STEPS: the last rank sleeps 20 ms in each step, and HOW is the call in which the others wait for it.
// With "bulk" no rank is slower, and all exchange large messages. With "turns" each is slow in turn.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, ranks;
static double value, sum;

__attribute__((noinline)) static void add_up(MPI_Comm communicator) {
  MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, communicator); // add_up
}

// Each rank receives from the next, in a communicator whose numbers go the other way.
static void shift(MPI_Comm reversed, const char *how) {
  int own = ranks - 1 - rank, to = own + 1 < ranks ? own + 1 : MPI_PROC_NULL, from = own ? own - 1 : MPI_PROC_NULL;
  MPI_Request request;
  if (!strcmp(how, "recv")) {
    MPI_Recv(&sum, 1, MPI_DOUBLE, from, 0, reversed, MPI_STATUS_IGNORE); // recv
  } else {
    MPI_Irecv(&sum, 1, MPI_DOUBLE, from, 0, reversed, &request);
    if (!strcmp(how, "wait")) MPI_Wait(&request, MPI_STATUS_IGNORE); // wait
    long polls = 0;
    for (int done = strcmp(how, "poll"); !done; polls++) MPI_Test(&request, &done, MPI_STATUS_IGNORE); // poll
    if (polls) printf("polls %ld\n", polls);
  }
  MPI_Send(&value, 1, MPI_DOUBLE, to, 0, reversed);
}

static void save(void) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "saved", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * sizeof value, &value, 1, MPI_DOUBLE, MPI_STATUS_IGNORE); // save
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  enum { BULK = 32 << 20 };
  const char *how = argv[1];
  MPI_Comm reversed;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  char *bulk = calloc(2, BULK);
#pragma omp target enter data map(to : value)
  MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step <= atoi(argv[2]); step++) {
#pragma omp target
    value += 1;
    if (step == atoi(argv[2])) break;
    int slow = !strcmp(how, "turns") ? step % ranks : ranks - 1;
    if (rank == slow && strcmp(how, "bulk")) usleep(20000);
    if (!strcmp(how, "bulk"))
      MPI_Sendrecv(bulk, BULK, MPI_CHAR, rank ^ 1, 0, bulk + BULK, BULK, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // bulk
    else if (!strcmp(how, "allreduce") || !strcmp(how, "turns"))
      add_up(reversed);
    else if (!strcmp(how, "bcast"))
      MPI_Bcast(&sum, 1, MPI_DOUBLE, slow, MPI_COMM_WORLD); // bcast
    else if (!strcmp(how, "hang") && rank == slow)
      abort();
    else if (!strcmp(how, "hang"))
      MPI_Barrier(MPI_COMM_WORLD); // hang
    else
      shift(reversed, how);
  }
#pragma omp target exit data map(release : value)
  save();
  MPI_Comm_free(&reversed);
  return MPI_Finalize();
}
