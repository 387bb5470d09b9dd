// libomptel-mpi.so, which `omptel run --mpi` preloads. It stands before MPI's functions, and tells libomptel.so
// of each call.
//
// No mpi.h is needed: an argument is an int or a pointer, and either is passed on in a word's place. Fortran's
// bindings, and tools that are linked into the program, call the PMPI names, so those are wrapped too. Only the
// outermost call counts.
//
// The functions are those of MPI 3. A program may look for a newer one, or for MPI_Init, to learn whether it can
// use that, and must not find it here.
#include <stdio.h>
#include <unistd.h>

#include "partners.h"

enum { NONE = -1 };

static const struct mpi_watcher *watcher; // set while the tool starts; orders no other memory

void omptel_watch_mpi(const struct mpi_watcher *added) { __atomic_store_n(&watcher, added, __ATOMIC_RELAXED); }

// The thread's outermost call, if any. An error handler may leave that by longjmp or an exception.
// A later call then is not further in, or has overwritten the mark.
static THREAD_LOCAL struct {
  uintptr_t frame;
  const volatile uintptr_t *mark; // in that frame, and holding its address
} outermost;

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
  // Which arguments those are, or NONE. A tag follows its rank. result points to a request, or to a poll's answer.
  int communicator, to, from, result;
};

INLINE uint32_t tag_of(word tag) {
  enum { TAGS = 61 };
  return (int)tag < 0 ? 0 : (uint32_t)tag % TAGS + 1;
}

INLINE uint32_t result_of(struct function f, const word *arguments) {
  return f.result != NONE && arguments[f.result] ? *(const uint32_t *)arguments[f.result] : 0;
}

INLINE void note_partners(struct mpi_outcome *o, struct function f, const word *a) {
  if (f.communicator == NONE) return;
  if (f.to != NONE) o->to = partner(a[f.communicator], (int)a[f.to]), o->to_tag = tag_of(a[f.to + 1]);
  if (f.from != NONE) o->from = partner(a[f.communicator], (int)a[f.from]), o->from_tag = tag_of(a[f.from + 1]);
  if (f.to == NONE && f.from == NONE) o->group = partners_hash(a[f.communicator]);
}

// original orders no other memory.
INLINE int call(struct function f, mpi_function **original, const word *a) {
  mpi_function *next = __atomic_load_n(original, __ATOMIC_RELAXED);
  if (UNLIKELY(!next)) __atomic_store_n(original, next = find(f.symbol), __ATOMIC_RELAXED);
  const struct mpi_watcher *tool = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
  bool is_outermost = frame >= outermost.frame || *outermost.mark != outermost.frame;
  volatile uintptr_t mark = frame;
  if (is_outermost) outermost.frame = frame, outermost.mark = &mark;

  void *begun = tool && is_outermost && f.name ? tool->begin(f.name, f.use, __builtin_return_address(0)) : NULL;
  bool clears_request = f.use == MPI_COMPLETES;
  struct mpi_outcome outcome = {.request = clears_request ? result_of(f, a) : 0};
  int error = next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
  if (begun && !error) {
    if (!clears_request) outcome.request = result_of(f, a);
    note_partners(&outcome, f, a);
  }
  if (begun) tool->end(begun, &outcome);
  if (!f.name) partners_forget();
  if (is_outermost) outermost.frame = 0, outermost.mark = NULL;
  return error;
}

#define WRAP_AS(symbol, ...)                                                                                           \
  int symbol(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m) { \
    static mpi_function *next;                                                                                         \
    const word arguments[] = {a, b, c, d, e, f, g, h, i, j, k, l, m};                                                  \
    return call((struct function){#symbol, __VA_ARGS__}, &next, arguments);                                            \
  }
#define WRAP(name, ...) WRAP_AS(MPI_##name, "MPI_" #name, __VA_ARGS__) WRAP_AS(PMPI_##name, "MPI_" #name, __VA_ARGS__)
#define TIMED(name) WRAP(name, 0, NONE, NONE, NONE, NONE)
#define POLL(name, use, answer) WRAP(name, MPI_POLLS | use, NONE, NONE, NONE, answer)

// These are not recorded. A later communicator may get the handle of the one that they free.
#define FREES(symbol) WRAP_AS(symbol, NULL, 0, NONE, NONE, NONE, NONE)
FREES(MPI_Comm_free) FREES(PMPI_Comm_free) FREES(MPI_Comm_disconnect) FREES(PMPI_Comm_disconnect)

// Point to point

#define SEND(name, nonblocking) WRAP(name, MPI_BLOCKS, 5, 3, NONE, NONE) WRAP(nonblocking, 0, 5, 3, NONE, 6)
SEND(Send, Isend) SEND(Ssend, Issend) SEND(Bsend, Ibsend) SEND(Rsend, Irsend)
WRAP(Recv, MPI_BLOCKS, 5, NONE, 3, NONE)
WRAP(Irecv, 0, 5, NONE, 3, 6)
WRAP(Sendrecv, MPI_BLOCKS, 10, 3, 8, NONE)
WRAP(Sendrecv_replace, MPI_BLOCKS, 7, 3, 5, NONE)
WRAP(Probe, MPI_BLOCKS | MPI_PEEKS, 2, NONE, 0, NONE)
WRAP(Iprobe, MPI_BLOCKS | MPI_PEEKS | MPI_POLLS, 2, NONE, 0, 3)
WRAP(Mprobe, MPI_BLOCKS, 2, NONE, 0, NONE)
POLL(Improbe, 0, 3) TIMED(Mrecv) TIMED(Imrecv) TIMED(Start) TIMED(Startall) TIMED(Buffer_detach)

#define WAIT(name, request) WRAP(name, MPI_COMPLETES, NONE, NONE, NONE, request)
WAIT(Wait, 0) WAIT(Waitall, NONE) WAIT(Waitany, NONE) WAIT(Waitsome, NONE)
POLL(Test, MPI_COMPLETES, 1) POLL(Testall, MPI_COMPLETES, 2) POLL(Testany, MPI_COMPLETES, 3)
POLL(Testsome, MPI_COMPLETES, 2) POLL(Request_get_status, MPI_COMPLETES, 1)

// Collectives

#define COLLECTIVE(name, nonblocking, communicator, use)       \
  WRAP(name, MPI_BLOCKS | use, communicator, NONE, NONE, NONE) \
  WRAP(nonblocking, 0, communicator, NONE, NONE, communicator + 1)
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
#define MAKES(name, communicator) WRAP(name, MPI_BLOCKS, communicator, NONE, NONE, NONE)
MAKES(Comm_dup, 0) MAKES(Comm_split, 0) MAKES(Comm_split_type, 0) MAKES(Comm_create, 0)
MAKES(Cart_create, 0) MAKES(Cart_sub, 0) MAKES(Dist_graph_create, 0) MAKES(Dist_graph_create_adjacent, 0)
MAKES(Win_create, 4) MAKES(Win_allocate, 3) MAKES(Win_allocate_shared, 3) MAKES(Win_create_dynamic, 1)
MAKES(Comm_dup_with_info, 0) MAKES(Graph_create, 0) MAKES(Intercomm_create, 0) MAKES(File_open, 0)
TIMED(Comm_idup) TIMED(Comm_create_group) TIMED(Intercomm_merge)
TIMED(Comm_spawn) TIMED(Comm_spawn_multiple) TIMED(Comm_accept) TIMED(Comm_connect)

// One-sided communication

TIMED(Put) TIMED(Get) TIMED(Accumulate) TIMED(Get_accumulate) TIMED(Fetch_and_op) TIMED(Compare_and_swap)
TIMED(Rput) TIMED(Rget) TIMED(Raccumulate) TIMED(Rget_accumulate) TIMED(Win_post) TIMED(Win_sync)
TIMED(Win_fence) TIMED(Win_start) TIMED(Win_complete) TIMED(Win_wait) POLL(Win_test, 0, 1)
TIMED(Win_lock) TIMED(Win_unlock) TIMED(Win_lock_all) TIMED(Win_unlock_all) TIMED(Win_free)
TIMED(Win_flush) TIMED(Win_flush_all) TIMED(Win_flush_local) TIMED(Win_flush_local_all)

// Files

#define FILE_ACCESS(form) TIMED(File_read##form) TIMED(File_write##form)
#define FILE_ACCESSES(form) FILE_ACCESS(form) TIMED(File_iread##form) TIMED(File_iwrite##form)
FILE_ACCESSES() FILE_ACCESSES(_at) FILE_ACCESSES(_all) FILE_ACCESSES(_at_all) FILE_ACCESSES(_shared)
FILE_ACCESS(_ordered) FILE_ACCESS(_ordered_begin) FILE_ACCESS(_ordered_end)
FILE_ACCESS(_all_begin) FILE_ACCESS(_all_end) FILE_ACCESS(_at_all_begin) FILE_ACCESS(_at_all_end)
TIMED(File_close) TIMED(File_delete) TIMED(File_sync) TIMED(File_set_view) TIMED(File_set_size)
TIMED(File_preallocate) TIMED(File_seek_shared) TIMED(File_set_atomicity)
