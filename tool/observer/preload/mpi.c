// Shows the observer the buffers of MPI's calls, which a peer or a network card may read and write unseen.
//
// A buffer is read by packing it, and written by unpacking the same bytes again. So any datatype is right, and no
// mpi.h is needed: a handle is an int or a pointer, and either is passed in a register's place.
// Fortran's bindings and other tools call the PMPI names, so those are wrapped too.
#include <stdlib.h>

#include "preload.h"

typedef uintptr_t word;
typedef int function(word, word, word, word, word, word, word, word, word, word, word, word);

static THREAD_LOCAL const void *caller; // of the outermost MPI call, or NULL

// Calls one of MPI's functions with up to seven arguments.
#define MPI(name, ...) MPI_WITH(name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define MPI_WITH(name, a, b, c, d, e, f, g, ...)                                                        \
  ({                                                                                                    \
    static function *next; /* orders no other memory */                                                 \
    if (!next) next = (function *)find_next("PMPI_" #name, caller);                                     \
    next ? next((word)(a), (word)(b), (word)(c), (word)(d), (word)(e), (word)(f), (word)(g), 0, 0, 0, 0, 0) : -1; \
  })

enum use { READS, WRITES };
static THREAD_LOCAL word last_written; // the buffer, within that call

// MPI_IN_PLACE is 1 in Open MPI, and -1 in MPICH.
static bool is_in_place(word buffer) { return buffer == 1 || buffer == (word)-1; }

static void show(enum use use, word buffer, long count, word type, word communicator) {
  int bytes = 0, position = 0, size = 0;
  if (is_in_place(buffer) || count <= 0 || MPI(Type_size, type, &size) || size <= 0) return;
  if (count > INT32_MAX / size || MPI(Pack_size, (int)count, type, communicator, &bytes)) return;
  if (use == WRITES) last_written = buffer;
  void *packed = malloc((size_t)bytes);
  if (!packed) return;
  OBSERVE(BLIND, use == WRITES);
  MPI(Pack, buffer, (int)count, type, packed, bytes, &position, communicator);
  position = 0;
  if (use == WRITES) MPI(Unpack, packed, bytes, &position, buffer, (int)count, type, communicator);
  OBSERVE(BLIND, false);
  free(packed);
}

// The number of ranks, and this one's. Between two groups a root means something else, and nothing is shown.
static int ranks_of(word communicator, int *rank) {
  int ranks = 0, between_groups = 0;
  *rank = -1;
  if (MPI(Comm_test_inter, communicator, &between_groups) || between_groups) return 0;
  MPI(Comm_rank, communicator, rank);
  MPI(Comm_size, communicator, &ranks);
  return ranks;
}

// Each rank's part of a buffer, of which counts and offsets are lists.
static void show_parts(enum use use, word buffer, word counts, word offsets, word type, word communicator, int ranks) {
  long lower_bound, extent;
  if (is_in_place(buffer) || !ranks || MPI(Type_get_extent, type, &lower_bound, &extent)) return;
  for (int i = 0; i < ranks; i++)
    show(use, buffer + (word)(((const int *)offsets)[i] * extent), ((const int *)counts)[i], type, communicator);
}

// The statements have the arguments as a to l. One that writes comes after the call, where that has the data by then.
#define WRAP_AS(name, before, after)                                                                         \
  int name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l) { \
    bool is_outermost = !caller;                                                                             \
    if (is_outermost) caller = __builtin_return_address(0), last_written = 0;                                \
    if (is_outermost) { before; }                                                                            \
    int error = NEXT_AS(function *, #name)(a, b, c, d, e, f, g, h, i, j, k, l);                              \
    if (is_outermost && !error) { after; }                                                                   \
    if (is_outermost) caller = NULL;                                                                         \
    return error;                                                                                            \
  }
#define WRAP(name, before, after) WRAP_AS(MPI_##name, before, after) WRAP_AS(PMPI_##name, before, after)

static bool is_open_mpi(void) {
  static int known; // orders no other memory
  if (!known) known = find_next("ompi_mpi_comm_world", caller) ? 1 : -1;
  return known > 0;
}

// MPI_PROC_NULL is -2 in Open MPI and -1 in MPICH, whose MPI_ANY_SOURCE is the other. A receive from no process
// leaves its buffer alone.
static bool is_no_process(word rank) { return (int)rank == (is_open_mpi() ? -2 : -1); }

// The receives that are under way. omptel fix must put its update after the call that completes one.
// That call replaces the request's handle, which is an address in Open MPI and an int in MPICH.
enum { MOST_RECEIVES = 256 };
static THREAD_LOCAL struct receive {
  word handle, buffer;
  word awaited_at; // the handle's place in the current call, or 0
} under_way[MOST_RECEIVES];
static THREAD_LOCAL unsigned next_receive;

static word handle_at(word place) { return is_open_mpi() ? *(const word *)place : *(const unsigned *)place; }

static void begun(word request) {
  if (last_written) under_way[next_receive++ % MOST_RECEIVES] = (struct receive){handle_at(request), last_written, 0};
}

static void awaits(word count, word requests) {
  for (struct receive *r = under_way; r < under_way + MOST_RECEIVES; r++) {
    r->awaited_at = 0;
    for (int i = 0; r->buffer && i < (int)count; i++) {
      word place = requests + (word)i * (is_open_mpi() ? sizeof(word) : sizeof(int));
      if (handle_at(place) == r->handle) r->awaited_at = place;
    }
  }
}

static void awaited(void) {
  for (struct receive *r = under_way; r < under_way + MOST_RECEIVES; r++) {
    if (!r->awaited_at || handle_at(r->awaited_at) == r->handle) continue;
    OBSERVE(RECEIVED, r->buffer, 1);
    *r = (struct receive){0};
  }
}

#define AWAIT(name) WRAP(name, awaits(1, a), awaited())
#define AWAIT_SOME(name) WRAP(name, awaits(a, b), awaited())
AWAIT(Wait) AWAIT_SOME(Waitall) AWAIT_SOME(Waitany) AWAIT_SOME(Waitsome)
AWAIT(Test) AWAIT_SOME(Testall) AWAIT_SOME(Testany) AWAIT_SOME(Testsome)

static void sends(word buffer, word count, word type, word rank, word communicator) {
  if ((int)rank >= 0) show(READS, buffer, (int)count, type, communicator);
}

static void receives(word buffer, word count, word type, word rank, word communicator) {
  if (!is_no_process(rank)) show(WRITES, buffer, (int)count, type, communicator);
}

#define SEND(name) WRAP(name, sends(a, b, c, d, f), )
SEND(Send) SEND(Ssend) SEND(Bsend) SEND(Rsend) SEND(Isend) SEND(Issend) SEND(Ibsend) SEND(Irsend)
WRAP(Recv, , receives(a, b, c, d, f))
WRAP(Irecv, receives(a, b, c, d, f), begun(g))
WRAP(Sendrecv, sends(a, b, c, d, k), receives(f, g, h, i, k))
WRAP(Sendrecv_replace, sends(a, b, c, d, h), receives(a, b, c, f, h))

// Collectives. Each also has a form that does not block, whose buffers are shown before it begins.
#define COLLECTIVE(name, nonblocking, communicator, request, reads, writes)                          \
  WRAP(name, int rank; int ranks = ranks_of(communicator, &rank); if (ranks) reads,                  \
       int rank; int ranks = ranks_of(communicator, &rank); if (ranks) writes)                       \
  WRAP(nonblocking, int rank; int ranks = ranks_of(communicator, &rank); if (ranks) { reads; writes; }, begun(request))

// A root has its own part in the place where it receives, if it gives none.
#define OR(buffer, other) (is_in_place(buffer) ? other : buffer)
#define IF(condition, count) ((condition) ? (long)(int)(count) : 0)
#define ALL(count) ((long)ranks * (int)(count))
#define AT_ROOT(root) (rank == (int)(root) ? ranks : 0)

COLLECTIVE(Bcast, Ibcast, e, f, show(READS, a, IF(AT_ROOT(d), b), c, e), show(WRITES, a, IF(!AT_ROOT(d), b), c, e))
COLLECTIVE(Reduce, Ireduce, g, h, show(READS, OR(a, b), (int)c, d, g), show(WRITES, b, IF(AT_ROOT(f), c), d, g))
COLLECTIVE(Allreduce, Iallreduce, f, g, show(READS, OR(a, b), (int)c, d, f), show(WRITES, b, (int)c, d, f))
COLLECTIVE(Gather, Igather, h, i, show(READS, a, (int)b, c, h), show(WRITES, d, (long)AT_ROOT(g) * (int)e, f, h))
COLLECTIVE(Scatter, Iscatter, h, i, show(READS, a, (long)AT_ROOT(g) * (int)b, c, h), show(WRITES, d, (int)e, f, h))
COLLECTIVE(Allgather, Iallgather, g, h, show(READS, a, (int)b, c, g), show(WRITES, d, ALL(e), f, g))
COLLECTIVE(Alltoall, Ialltoall, g, h, show(READS, a, ALL(b), c, g), show(WRITES, d, ALL(e), f, g))
COLLECTIVE(Gatherv, Igatherv, i, j, show(READS, a, (int)b, c, i), show_parts(WRITES, d, e, f, g, i, AT_ROOT(h)))
COLLECTIVE(Scatterv, Iscatterv, i, j, show_parts(READS, a, b, c, d, i, AT_ROOT(h)), show(WRITES, e, (int)f, g, i))
COLLECTIVE(Allgatherv, Iallgatherv, h, i, show(READS, a, (int)b, c, h), show_parts(WRITES, d, e, f, g, h, ranks))
COLLECTIVE(Alltoallv, Ialltoallv, i, j, show_parts(READS, a, b, c, d, i, ranks),
           show_parts(WRITES, e, f, g, h, i, ranks))
