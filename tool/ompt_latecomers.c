// Holds back a thread that offloads while another is ending the process. Without the tool, the process
// would soon be gone. With the tool's work at the exit it is not, and the thread would meet a runtime
// that has let go of its images and mappings.
//
// No callback says when the runtime is about to do that. So threads are held from the exit's
// beginning, though only briefly, since a destructor may be waiting for one of them.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ompt_callbacks.h"

// For a region that is under way, and then for the program's destructors.
#define PATIENCE (250 * MILLISECOND)
// In case the runtime's own end waits for a thread that is held.
#define LONGEST_EXIT (2 * SECOND)

// These three order no other memory.
READ_MOSTLY uint64_t latecomers_held_until; // a time of the journal, or 0 before the exit
static bool awaiting_regions;
static unsigned held;

static THREAD_LOCAL bool is_exiting_thread;

static void hold_until(uint64_t time) { __atomic_store_n(&latecomers_held_until, time, __ATOMIC_RELAXED); }

void latecomers_hold(void) {
  is_exiting_thread = true;
  hold_until(UINT64_MAX);
}

static bool is_runnable(uint32_t tid) {
  char path[48], status[128] = "";
  snprintf(path, sizeof path, "/proc/self/task/%u/stat", tid);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const char *name_end = read(fd, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
  close(fd);
  return name_end && !strncmp(name_end, ") R", 3);
}

// A thread that has lost its core between two regions may be inside the runtime, short of the callback
// that would hold it. It is known not to be once it sleeps, or has had the time to get there.
static bool may_be_in_runtime(struct thread *t) {
  if (thread_is_offloading(t)) return true;
  if (!__atomic_load_n(&t->offloaded_in_phase, __ATOMIC_RELAXED) || !is_runnable(t->tid)) return false;
  struct timespec used;
  clockid_t its_clock = (clockid_t)(~t->tid << 3 | 6); // as pthread_getcpuclockid makes it
  if (clock_gettime(its_clock, &used)) return false;
  uint64_t cpu_time = (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
  if (!t->cpu_time_at_exit) t->cpu_time_at_exit = cpu_time;
  return cpu_time - t->cpu_time_at_exit < MILLISECOND;
}

void latecomers_await(void) {
  int saved_errno = errno;
  __atomic_store_n(&awaiting_regions, true, __ATOMIC_RELAXED);
  latecomers_hold();
  uint64_t deadline = journal_now() + PATIENCE;
  while (recorder_any_other_thread(may_be_in_runtime) && journal_now() < deadline) usleep(500);
  __atomic_store_n(&awaiting_regions, false, __ATOMIC_RELAXED);
  errno = saved_errno;
}

void latecomers_release_for_destructors(void) { hold_until(journal_now() + PATIENCE); }

void latecomers_release_soon(void) { hold_until(journal_now() + LONGEST_EXIT); }

void latecomers_count_as_late(void) {
  for (unsigned n = __atomic_load_n(&held, __ATOMIC_RELAXED); n; n--) file_count_lost(true);
}

static bool holding(void) { return journal_now() < __atomic_load_n(&latecomers_held_until, __ATOMIC_RELAXED); }

void latecomer_wait(void) {
  bool in_region = this_thread && thread_is_offloading(this_thread);
  bool is_awaited = in_region && __atomic_load_n(&awaiting_regions, __ATOMIC_RELAXED);
  if (is_exiting_thread || is_awaited || !holding()) return;
  int saved_errno = errno;
  if (!recorder_is_open()) file_count_lost(true);
  __atomic_add_fetch(&held, 1, __ATOMIC_RELAXED);
  while (holding()) usleep(10000);
  __atomic_sub_fetch(&held, 1, __ATOMIC_RELAXED);
  errno = saved_errno;
}

void latecomers_after_fork(void) {
  latecomers_held_until = held = 0;
  awaiting_regions = is_exiting_thread = false;
}
