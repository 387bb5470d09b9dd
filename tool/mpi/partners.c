#define _GNU_SOURCE
#include "partners.h"

#include <dlfcn.h>
#include <errno.h>

// Calls one of MPI's functions with up to five arguments, and returns whether it succeeded.
#define MPI(name, ...) MPI_WITH(name, __VA_ARGS__, 0, 0, 0, 0)
#define MPI_WITH(name, a, b, c, d, e, ...)                                                      \
  ({                                                                                            \
    static struct original cache;                                                               \
    mpi_function *next = (mpi_function *)original(&cache, "PMPI_" #name);                       \
    next && !next((word)(a), (word)(b), (word)(c), (word)(d), (word)(e), 0, 0, 0, 0, 0, 0, 0, 0); \
  })

enum { MPICH_WORLD = 0x44000000, WHOLE_GROUP = -1, PLACE_BITS = 7 };

// MPI_COMM_WORLD, or 0 in an MPI that has neither Open MPI's handles nor MPICH's, or in one that uses only sessions.
static word world(void) {
  static struct original open_mpi, mpich;
  int initialized = 0;
  if (!MPI(Initialized, &initialized) || !initialized) return 0;
  void *in_library = original(&open_mpi, "ompi_mpi_comm_world");
  // The program may have its own copy, which then counts.
  if (in_library) return (word)(dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ?: in_library);
  return original(&mpich, "MPIR_Dup_fn") ? MPICH_WORLD : 0;
}

// A hash of a group's size and of three of its ranks is enough to tell it from the program's others.
static uint32_t translate(word group, int rank, word all) {
  int size = 0, in_world[3] = {0};
  if (!MPI(Group_size, group, &size) || rank >= size) return 0;
  int ranks[] = {rank == WHOLE_GROUP ? 0 : rank, size / 2, size - 1};
  if (!MPI(Group_translate_ranks, group, COUNT(ranks), ranks, all, in_world) || in_world[0] < 0) return 0;
  if (rank != WHOLE_GROUP) return (uint32_t)in_world[0] + 1;
  uint64_t hash = (uint64_t)size;
  for (size_t i = 0; i < COUNT(in_world); i++) hash = (hash << 21 ^ hash >> 32 ^ (uint32_t)in_world[i]) * 0x9e3779b1u;
  return (uint32_t)(hash ^ hash >> 32) ?: 1;
}

// Between two groups, a rank means something else.
COLD static uint32_t ask_mpi(word communicator, int rank) {
  int saved_errno = errno, between_groups = 1;
  word everyone = world(), group = 0, all = 0;
  uint32_t answer = 0;
  if (everyone && MPI(Comm_test_inter, communicator, &between_groups) && !between_groups &&
      MPI(Comm_group, communicator, &group) && MPI(Comm_group, everyone, &all))
    answer = translate(group, rank, all);
  if (group) (void)MPI(Group_free, &group);
  if (all) (void)MPI(Group_free, &all);
  errno = saved_errno;
  return answer;
}

static uint32_t epoch = 1; // the program itself orders the freeing of a communicator before the next use of its handle

void partners_forget(void) { __atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED); }

// A handle is cut to 32 bits, since above MPICH's a register holds anything. Open MPI's still differ.
static uint32_t remembered(word communicator, int rank) {
  static THREAD_LOCAL struct known {
    uint32_t communicator, epoch, answer;
    int rank;
  } places[1 << PLACE_BITS];
  uint32_t handle = (uint32_t)communicator, now = __atomic_load_n(&epoch, __ATOMIC_RELAXED);
  struct known *k = &places[(handle * 31 + (uint32_t)rank) * 0x9e3779b1u >> (32 - PLACE_BITS)];
  if (UNLIKELY(k->communicator != handle || k->rank != rank || k->epoch != now))
    *k = (struct known){handle, now, ask_mpi(communicator, rank), rank};
  return k->answer;
}

// MPI_ANY_SOURCE and MPI_PROC_NULL are negative.
uint32_t partner(word communicator, int rank) { return rank < 0 ? 0 : remembered(communicator, rank); }

uint32_t partners_hash(word communicator) { return remembered(communicator, WHOLE_GROUP); }
