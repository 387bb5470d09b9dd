// Requests from a program's thread to Go. The thread runs no Go code: it posts
// a semaphore and waits, with a deadline, for a goroutine's answer.
#include <errno.h>
#include <semaphore.h>

#include "go.h"
#include "journal.h"

lookup_fn runtime_lookup;
bool go_exporting, go_exporting_metrics, go_sent_metrics;
const char *go_run_id = "", *go_overview = "";

static sem_t asked, answered;
static bool expected;
// Whoever swaps a request out of here owns it: Go to serve it, or C to withdraw it.
// The store in go_request pairs with the exchange in go_request_next.
static int pending;
static int outcome; // written before answered is posted

void go_request_init(void) {
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  expected = true;
}

bool go_request_expected(void) { return expected; }

static bool await_answer(uint64_t timeout) {
  struct timespec deadline = deadline_in(timeout);
  while (sem_timedwait(&answered, &deadline))
    if (errno != EINTR) return false;
  return true;
}

int go_request(int request, uint64_t timeout) {
  __atomic_store_n(&pending, request, __ATOMIC_RELEASE);
  sem_post(&asked);
  if (await_answer(timeout)) return outcome;
  bool withdrawn = __atomic_exchange_n(&pending, REQUEST_NONE, __ATOMIC_ACQ_REL) == request;
  // Go began to register at the last moment, and two must not do it at once.
  if (!withdrawn && request == REQUEST_REGISTER && await_answer(timeout)) return outcome;
  return OUTCOME_NO_ANSWER;
}

int go_request_next(void) {
  for (;;) {
    if (sem_wait(&asked)) continue;
    int request = __atomic_exchange_n(&pending, REQUEST_NONE, __ATOMIC_ACQ_REL);
    if (request != REQUEST_NONE) return request;
  }
}

void go_request_answer(int result) {
  outcome = result;
  sem_post(&answered);
}
