// The rank of this process in a parallel job.
#ifndef OMPTEL_RANK_H
#define OMPTEL_RANK_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { NO_RANK = -1 };

// The rank that a launcher gave this process, or NO_RANK.
int launcher_rank(void);
// In a parallel job, only rank 0 prints the messages that every rank would.
static inline bool speaks_for_run(void) { return launcher_rank() <= 0; }

// Whether this process was started in the shell of an srun --pty.
bool in_slurm_shell(void);

// Reads a field of /proc/PID/stat. They are numbered as in proc(5).
enum stat_field { STAT_TERMINAL = 7, STAT_START_TIME = 22 };
bool read_process_stat(long long pid, enum stat_field number, long long *value);

#pragma GCC visibility pop

#endif
