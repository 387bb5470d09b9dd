// Records the calls of MPI that the preloaded libomptel-mpi.so sees. Each has its stack, whatever OMPTEL_STACKS says:
// from Fortran, or through another tool, the program's own line is some frames further out.
//
// A loop may poll millions of times. So the polls of one stack form a run, with one begin and one end, until the
// thread makes another kind of call or offloads. A long run says now and then how far it has got, in case it hangs.
#include <errno.h>
#include <stdlib.h>

#include "mpi_shim.h"
#include "ompt_callbacks.h"

enum {
  MOST_RUNS = 32, // that a thread has open; correlate/mpi.go has the same limit
  SPINNING = 2000, // nanoseconds. A shorter time between two polls is that of the loop around them, and counts too
  REPORT_EVERY = 100 * MILLISECOND,
};

struct polls {
  uint64_t ended; // when the latest poll did
  struct run {
    const void *code;
    uint64_t stack, count, busy;
    uint64_t began, ended; // of its latest poll
    uint64_t reported;     // when its first poll began, or it last said how far it had got
    bool has_reported;
    uint32_t from, from_tag;
  } runs[MOST_RUNS];
};

static struct run single; // stands for any call that is no poll

// Another reading of the clock before each record would be a third of what a call costs. So a thread rechecks
// its signals by the record's own time, and only that one record goes without.
INLINE void record_call(struct thread *t, uint64_t context, int endpoint, struct record r) {
  uint64_t before = t->last;
  record_in(t, context, endpoint, r);
  thread_was_absent(t, before, t->last);
}

void mpi_end_polls(struct thread *t) {
  for (unsigned i = 0; i < t->open_polls; i++) {
    const struct run *run = &t->polls->runs[i];
    uint64_t now = clock_now(&t->clock);
    record_call(t, 0, OMPT_END,
                MPI_END_RECORD(.slot = i + 1, .from = run->from, .from_tag = run->from_tag, .polls = run->count,
                               .busy = run->busy, .age = now > run->ended ? now - run->ended : 0));
  }
  t->open_polls = 0;
}

COLD static struct run *begin_run(struct thread *t, const char *name, unsigned use, const void *code, uint64_t stack) {
  int saved_errno = errno;
  if (!t->polls) t->polls = calloc(1, sizeof *t->polls);
  errno = saved_errno;
  if (!t->polls) return NULL;
  if (t->open_polls == MOST_RUNS) mpi_end_polls(t);
  struct run *run = &t->polls->runs[t->open_polls++];
  note_range(t, NULL);
  record_call(t, stack, OMPT_BEGIN,
              MPI_RECORD(.slot = t->open_polls, .name = site_of(name, ROLE_NAME), .flags = use, .stack = stack));
  *run = (struct run){.code = code, .stack = stack, .began = t->last, .ended = t->last, .reported = t->last};
  return run;
}

static struct run *begin_poll(struct thread *t, const char *name, unsigned use, const void *code, uint64_t stack) {
  for (unsigned i = 0; i < t->open_polls; i++) {
    struct run *run = &t->polls->runs[i];
    if (run->stack != stack || run->code != code) continue;
    uint64_t now = clock_now(&t->clock);
    run->began = now - t->polls->ended < SPINNING ? t->polls->ended : now;
    return run;
  }
  return begin_run(t, name, use, code, stack);
}

static void *begin(const char *name, unsigned use, const void *code) {
  struct thread *t = is_paused() ? NULL : thread_for(false);
  if (!t) return NULL;
  if (!(use & MPI_POLLS)) note_polls(t);
  uint64_t stack = stack_number(t, code, ROLE_CALL);
  if (use & MPI_POLLS) return begin_poll(t, name, use, code, stack);
  note_range(t, NULL);
  record_call(t, stack, OMPT_BEGIN, MPI_RECORD(.name = site_of(name, ROLE_NAME), .flags = use, .stack = stack));
  return &single;
}

static void end_poll(struct thread *t, struct run *run, const struct mpi_outcome *o) {
  uint64_t now = clock_now(&t->clock);
  run->ended = t->polls->ended = now > run->began ? now : run->began;
  run->busy += run->ended - run->began;
  run->count++;
  run->from = o->from;
  run->from_tag = o->from_tag;
  if (UNLIKELY(run->has_reported && o->request)) { // it has not hung after all
    mpi_end_polls(t);
  } else if (UNLIKELY(run->ended - run->reported > REPORT_EVERY && !o->request)) {
    uint64_t slot = (uint64_t)(run - t->polls->runs) + 1;
    record_call(t, 0, INSTANT, MPI_RECORD(.slot = slot, .polls = run->count, .busy = run->busy));
    run->reported = run->ended;
    run->has_reported = true;
  }
}

static void end(void *call, const struct mpi_outcome *o) {
  struct thread *t = thread_for(false);
  if (t && call == &single)
    record_call(t, FOLLOWS, OMPT_END,
                MPI_END_RECORD(.to = o->to, .to_tag = o->to_tag, .from = o->from, .from_tag = o->from_tag,
                               .group = o->group, .request = o->request));
  else if (t && t->polls)
    end_poll(t, call, o);
}

void mpi_init(void) {
  static const struct mpi_watcher watcher = {begin, end};
  if (!omptel_watch_mpi) return;
  on_thread_end = mpi_end_polls;
  omptel_watch_mpi(&watcher);
}

void mpi_close(void) {
  if (this_thread && this_thread->open_polls && thread_for(false)) mpi_end_polls(this_thread);
}
