// The end of the tool's life in a process.
#ifndef OMPTEL_EXIT_H
#define OMPTEL_EXIT_H

#include "base.h"

#pragma GCC visibility push(hidden)

extern bool go_running; // Go was started in this process, and has answered every request

void exit_init(const char *runtime);
void exit_after_fork(void);
void exit_on_finalize(void);

#pragma GCC visibility pop

#endif
