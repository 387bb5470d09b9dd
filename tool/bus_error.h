// Keeps a page of the journal that has gone from killing the program.
#ifndef OMPTEL_BUS_ERROR_H
#define OMPTEL_BUS_ERROR_H

#include "base.h"

#pragma GCC visibility push(hidden)

// From now on, a page of this mapping that raises SIGBUS becomes plain memory, and on_bus_error is called
// in the handler. The caller holds a lock. Without memory it returns false, and the mapping must not be used.
bool bus_errors_watch(void *start, size_t size);
extern void (*on_bus_error)(void);

// Puts the handler in front of one that the program has installed since. Call it now and then.
void bus_errors_arm(void);

// A fault kills a thread that blocks SIGBUS, so such a thread unblocks it while it writes.
bool bus_errors_unblock(void); // returns whether it was blocked
void bus_errors_block(void);

void bus_errors_after_fork(void);

#pragma GCC visibility pop

#endif
