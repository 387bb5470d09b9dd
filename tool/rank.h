// The rank of this process in a parallel job.
#ifndef OMPTEL_RANK_H
#define OMPTEL_RANK_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { NO_RANK = -1 };

// The rank that a launcher gave this process, or NO_RANK.
int launcher_rank(void);

#pragma GCC visibility pop

#endif
