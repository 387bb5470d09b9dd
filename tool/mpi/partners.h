// Names a call's partners in a way that all ranks share, so that their journals can be matched.
#ifndef OMPTEL_MPI_PARTNERS_H
#define OMPTEL_MPI_PARTNERS_H

#include "../base.h"
#include "../interpose/original.h"
#include "../mpi_shim.h"

#pragma GCC visibility push(hidden)

// No function that is wrapped has more arguments than this type.
typedef uintptr_t word;
typedef int mpi_function(word, word, word, word, word, word, word, word, word, word, word, word, word);

// These give fields of mpi_outcome. MPI must just have accepted the communicator and the rank.
uint32_t partner(word communicator, int rank);
uint32_t partners_hash(word communicator);
void partners_forget(void);

#pragma GCC visibility pop

#endif
