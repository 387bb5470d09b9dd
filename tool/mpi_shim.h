// What the preloaded libomptel-mpi.so exports for libomptel.so.
#ifndef OMPTEL_MPI_SHIM_H
#define OMPTEL_MPI_SHIM_H

#include <stdint.h>

// What a call does. model.MPIUse has the same bits, and says what they mean.
enum { MPI_BLOCKS = 1, MPI_COMPLETES = 2, MPI_POLLS = 4, MPI_PEEKS = 8, MPI_SYNCHRONIZES = 16 };

// What is known of a call once it has returned. Any field may be 0.
struct mpi_outcome {
  uint32_t to, from;         // ranks of MPI_COMM_WORLD, plus 1
  uint32_t to_tag, from_tag; // one of a few numbers for each tag; 0 for any tag
  uint32_t group;            // a hash of a collective's ranks
  uint32_t request;          // a part of the handle that it has made or waited for; of a poll, whether that succeeded
};

struct mpi_watcher {
  // code is the call's return address. If this returns anything but NULL, end gets that after the call.
  void *(*begin)(const char *name, unsigned use, const void *code);
  void (*end)(void *call, const struct mpi_outcome *outcome);
};

__attribute__((weak, visibility("default"))) void omptel_watch_mpi(const struct mpi_watcher *watcher);

#endif
