// Sections of system calls that the program must not notice.
#ifndef OMPTEL_GUARD_H
#define OMPTEL_GUARD_H

#include <pthread.h>
#include <signal.h>

#include "base.h"

#pragma GCC visibility push(hidden)

struct guard {
  pthread_mutex_t *lock;
  sigset_t mask, pending;
  int saved_errno, cancel_state;
};

// The lock, which may be NULL, is held until guard_leave.
void guard_enter(struct guard *g, pthread_mutex_t *lock);
void guard_leave(struct guard *g);
bool guard_is_entered(void); // by this thread

#pragma GCC visibility pop

#endif
