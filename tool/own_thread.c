// Starts and counts the library's own threads.
#include <errno.h>
#include <fenv.h>
#include <stdlib.h>

#include "guard.h"
#include "own_thread.h"

// In this library pthread_create is the wrapper in go_runtime.c, and the linker
// supplies the real one. It is weak so that go vet and go build work without that.
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *)
    __attribute__((weak));

static int running; // a count that orders no other memory

int own_thread_count(void) { return __atomic_load_n(&running, __ATOMIC_RELAXED); }

static void *run(void *data) {
  struct thread_work work = *(struct thread_work *)data;
  free(data);
  fesetenv(FE_DFL_ENV);
  if (work.prepare) work.prepare();
  __atomic_add_fetch(&running, 1, __ATOMIC_RELAXED);
  work.function(work.argument);
  __atomic_sub_fetch(&running, 1, __ATOMIC_RELAXED);
  return NULL;
}

int own_thread_create(pthread_t *thread, const pthread_attr_t *attributes, struct thread_work work) {
  struct thread_work *copy = malloc(sizeof *copy);
  if (!copy) return EAGAIN;
  *copy = work;
  struct guard g;
  guard_enter(&g, NULL); // the thread inherits a full signal mask
  int error = __real_pthread_create(thread, attributes, run, copy);
  guard_leave(&g);
  if (error) free(copy);
  return error;
}

bool own_thread_start(void *(*function)(void *), void *argument) {
  pthread_t thread;
  return __real_pthread_create &&
         !own_thread_create(&thread, NULL, (struct thread_work){function, argument, NULL}) &&
         !pthread_detach(thread);
}
