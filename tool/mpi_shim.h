// What the preloaded libomptel-mpi.so exports for libomptel.so.
#ifndef OMPTEL_MPI_SHIM_H
#define OMPTEL_MPI_SHIM_H

#include <stdint.h>

// What a call does. model.MPIUse has the same bits, and says what they mean.
enum { MPI_BLOCKS = 1, MPI_COMPLETES = 2, MPI_POLLS = 4, MPI_PEEKS = 8, MPI_SYNCHRONIZES = 16 };

struct mpi_watcher {
  // code is the call's return address. If this returns anything but NULL, end gets that after the call.
  void *(*begin)(const char *name, unsigned use, const void *code);
  // to and from are ranks of MPI_COMM_WORLD, plus 1, and group is a hash of a collective's ranks. Any may be 0.
  void (*end)(void *call, uint32_t to, uint32_t from, uint32_t group);
};

__attribute__((weak, visibility("default"))) void omptel_watch_mpi(const struct mpi_watcher *watcher);

#endif
