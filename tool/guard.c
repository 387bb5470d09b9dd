// A guard makes system calls on a program's thread invisible to the program:
// errno is kept, the thread cannot be cancelled, no handler runs while a lock
// is held, and a SIGPIPE or SIGXFSZ that our own write raised is dropped.
#include <errno.h>

#include "guard.h"

static THREAD_LOCAL unsigned depth;

bool guard_is_entered(void) { return depth; }

void guard_enter(struct guard *g, pthread_mutex_t *lock) {
  depth++;
  g->saved_errno = errno;
  g->lock = lock;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &g->cancel_state);
  sigset_t all;
  sigfillset(&all);
  sigdelset(&all, SIGBUS); // a section may write to the journal; see bus_error.c
  pthread_sigmask(SIG_SETMASK, &all, &g->mask);
  sigpending(&g->pending);
  if (lock) pthread_mutex_lock(lock);
  errno = 0;
}

void guard_leave(struct guard *g) {
  int raised = errno == EPIPE ? SIGPIPE : errno == EFBIG ? SIGXFSZ : 0;
  if (g->lock) pthread_mutex_unlock(g->lock);
  if (raised && !sigismember(&g->pending, raised)) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, raised);
    sigtimedwait(&one, NULL, &(struct timespec){0, 0});
  }
  pthread_sigmask(SIG_SETMASK, &g->mask, NULL);
  pthread_setcancelstate(g->cancel_state, NULL);
  errno = g->saved_errno;
  depth--;
}
