// libomptel-mpi.so, which `omptel run --mpi` preloads. It stands before MPI's functions, and tells libomptel.so
// of each call.
//
// No mpi.h is needed: an argument is an int or a pointer, and either is passed on in a word's place. Fortran's
// bindings, and tools that are linked into the program, call the PMPI names, so those are wrapped too. Only the
// outermost call counts.
//
// The functions are those of MPI 3. A program may look for a newer one to learn whether it can use it, and must
// not find it here.
#include <stdio.h>
#include <unistd.h>

#include "partners.h"

enum { NONE = -1 };

static const struct mpi_watcher *watcher; // set while the tool starts; orders no other memory

void omptel_watch_mpi(const struct mpi_watcher *added) { __atomic_store_n(&watcher, added, __ATOMIC_RELAXED); }

// The frame of the thread's outermost call, or 0. An error handler may leave that call by longjmp or an exception,
// and the next call that is not further in then takes its place.
static THREAD_LOCAL uintptr_t outermost;

COLD static mpi_function *find(const char *symbol) {
  struct original next = {0};
  if (original(&next, symbol)) return (mpi_function *)next.symbol;
  dprintf(2, "omptel: the program has called %s, which none of its libraries has\n", symbol);
  _exit(127); // as the loader does
}

// What a function is like. Its wrapper has these as constants.
struct function {
  const char *symbol, *name; // a function without a name is not recorded
  unsigned use;
  int communicator, to, from; // which arguments those are, or NONE
};

INLINE void end(const struct mpi_watcher *tool, void *begun, struct function f, const word *arguments, int error) {
  uint32_t to = 0, from = 0, group = 0;
  if (f.communicator != NONE && !error) {
    word communicator = arguments[f.communicator];
    if (f.to != NONE) to = partner(communicator, (int)arguments[f.to]);
    if (f.from != NONE) from = partner(communicator, (int)arguments[f.from]);
    if (f.to == NONE && f.from == NONE) group = partners_hash(communicator);
  }
  tool->end(begun, to, from, group);
}

// original orders no other memory.
INLINE int call(struct function f, mpi_function **original, const word *a) {
  mpi_function *next = __atomic_load_n(original, __ATOMIC_RELAXED);
  if (UNLIKELY(!next)) __atomic_store_n(original, next = find(f.symbol), __ATOMIC_RELAXED);
  const struct mpi_watcher *tool = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
  bool is_outermost = frame >= outermost;
  if (is_outermost) outermost = frame;
  void *begun = tool && is_outermost && f.name ? tool->begin(f.name, f.use, __builtin_return_address(0)) : NULL;
  int error = next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
  if (begun) end(tool, begun, f, a, error);
  if (!f.name) partners_forget();
  if (is_outermost) outermost = 0;
  return error;
}

#define WRAP_AS(symbol, ...)                                                                                      \
  int symbol(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l) {    \
    static mpi_function *next;                                                                                    \
    return call((struct function){#symbol, __VA_ARGS__}, &next, (const word[]){a, b, c, d, e, f, g, h, i, j, k, l}); \
  }
#define WRAP(name, ...) WRAP_AS(MPI_##name, "MPI_" #name, __VA_ARGS__) WRAP_AS(PMPI_##name, "MPI_" #name, __VA_ARGS__)
#define TIMED(name, use) WRAP(name, use, NONE, NONE, NONE)

// These are not recorded. A later communicator may get the handle of the one that they free.
#define FREES(symbol) WRAP_AS(symbol, NULL, 0, NONE, NONE, NONE)
FREES(MPI_Comm_free) FREES(PMPI_Comm_free) FREES(MPI_Comm_disconnect) FREES(PMPI_Comm_disconnect)

TIMED(Init, 0) TIMED(Init_thread, 0) TIMED(Finalize, 0)

// Point to point

#define SEND(name, nonblocking) WRAP(name, MPI_BLOCKS, 5, 3, NONE) WRAP(nonblocking, 0, 5, 3, NONE)
SEND(Send, Isend) SEND(Ssend, Issend) SEND(Bsend, Ibsend) SEND(Rsend, Irsend)
WRAP(Recv, MPI_BLOCKS, 5, NONE, 3)
WRAP(Irecv, 0, 5, NONE, 3)
WRAP(Sendrecv, MPI_BLOCKS, 10, 3, 8)
WRAP(Sendrecv_replace, MPI_BLOCKS, 7, 3, 5)
WRAP(Probe, MPI_BLOCKS | MPI_PEEKS, 2, NONE, 0)
WRAP(Iprobe, MPI_BLOCKS | MPI_PEEKS | MPI_POLLS, 2, NONE, 0)
WRAP(Mprobe, MPI_BLOCKS, 2, NONE, 0)
TIMED(Improbe, MPI_POLLS) TIMED(Mrecv, 0) TIMED(Imrecv, 0) TIMED(Start, 0) TIMED(Startall, 0)

#define COMPLETION(suffix) TIMED(Wait##suffix, MPI_COMPLETES) TIMED(Test##suffix, MPI_COMPLETES | MPI_POLLS)
COMPLETION() COMPLETION(all) COMPLETION(any) COMPLETION(some)
TIMED(Request_get_status, MPI_COMPLETES | MPI_POLLS)

// Collectives

#define COLLECTIVE(name, nonblocking, communicator, use) \
  WRAP(name, MPI_BLOCKS | use, communicator, NONE, NONE) WRAP(nonblocking, 0, communicator, NONE, NONE)
COLLECTIVE(Barrier, Ibarrier, 0, MPI_SYNCHRONIZES)
COLLECTIVE(Allreduce, Iallreduce, 5, MPI_SYNCHRONIZES)
COLLECTIVE(Allgather, Iallgather, 6, MPI_SYNCHRONIZES)
COLLECTIVE(Alltoall, Ialltoall, 6, MPI_SYNCHRONIZES)
COLLECTIVE(Allgatherv, Iallgatherv, 7, 0)
COLLECTIVE(Alltoallv, Ialltoallv, 8, 0)
COLLECTIVE(Alltoallw, Ialltoallw, 8, 0)
COLLECTIVE(Bcast, Ibcast, 4, 0)
COLLECTIVE(Reduce, Ireduce, 6, 0)
COLLECTIVE(Gather, Igather, 7, 0)
COLLECTIVE(Gatherv, Igatherv, 8, 0)
COLLECTIVE(Scatter, Iscatter, 7, 0)
COLLECTIVE(Scatterv, Iscatterv, 8, 0)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, 5, 0)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 5, 0)
COLLECTIVE(Scan, Iscan, 5, 0)
COLLECTIVE(Exscan, Iexscan, 5, 0)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, 6, 0)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, 7, 0)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, 6, 0)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, 8, 0)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, 8, 0)

// What makes a communicator, a window or a file is collective too.
#define MAKES(name, communicator) WRAP(name, MPI_BLOCKS, communicator, NONE, NONE)
MAKES(Comm_dup, 0) MAKES(Comm_split, 0) MAKES(Comm_split_type, 0) MAKES(Comm_create, 0)
MAKES(Cart_create, 0) MAKES(Cart_sub, 0) MAKES(Dist_graph_create, 0) MAKES(Dist_graph_create_adjacent, 0)
MAKES(Win_create, 4) MAKES(Win_allocate, 3) MAKES(Win_allocate_shared, 3) MAKES(File_open, 0)

// One-sided communication

TIMED(Put, 0) TIMED(Get, 0) TIMED(Accumulate, 0) TIMED(Fetch_and_op, 0)
TIMED(Win_fence, 0) TIMED(Win_start, 0) TIMED(Win_complete, 0) TIMED(Win_wait, 0) TIMED(Win_test, MPI_POLLS)
TIMED(Win_lock, 0) TIMED(Win_unlock, 0) TIMED(Win_lock_all, 0) TIMED(Win_unlock_all, 0) TIMED(Win_free, 0)
TIMED(Win_flush, 0) TIMED(Win_flush_all, 0) TIMED(Win_flush_local, 0) TIMED(Win_flush_local_all, 0)

// Files

#define FILE_ACCESS(form) TIMED(File_read##form, 0) TIMED(File_write##form, 0)
#define FILE_ACCESSES(form) FILE_ACCESS(form) TIMED(File_iread##form, 0) TIMED(File_iwrite##form, 0)
FILE_ACCESSES() FILE_ACCESSES(_at) FILE_ACCESSES(_all) FILE_ACCESSES(_at_all) FILE_ACCESSES(_shared)
FILE_ACCESS(_ordered) FILE_ACCESS(_ordered_begin) FILE_ACCESS(_ordered_end)
FILE_ACCESS(_all_begin) FILE_ACCESS(_all_end) FILE_ACCESS(_at_all_begin) FILE_ACCESS(_at_all_end)
TIMED(File_close, 0) TIMED(File_delete, 0) TIMED(File_sync, 0) TIMED(File_set_view, 0) TIMED(File_set_size, 0)
TIMED(File_preallocate, 0) TIMED(File_seek_shared, 0) TIMED(File_set_atomicity, 0)
