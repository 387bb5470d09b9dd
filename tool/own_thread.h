// The library's own threads. They start with every signal blocked and with the
// default floating-point environment, whatever the program has set.
#ifndef OMPTEL_OWN_THREAD_H
#define OMPTEL_OWN_THREAD_H

#include <pthread.h>

#include "base.h"

#pragma GCC visibility push(hidden)

struct thread_work {
  void *(*function)(void *);
  void *argument;
  void (*prepare)(void); // if not NULL, runs first on the new thread
};

// Measures the program's thread-local data. Call it before any thread is started.
void own_threads_init(void);
size_t thread_local_bytes(void);

// Like pthread_create. Of the attributes only the stack's size and the detach state count.
int own_thread_create(pthread_t *thread, const pthread_attr_t *attributes, struct thread_work work);

// Starts a detached C thread, which shares its creator's descriptors.
bool own_thread_start(void *(*function)(void *), void *argument);

// How many are running, Go's included.
int own_thread_count(void);

#pragma GCC visibility pop

#endif
