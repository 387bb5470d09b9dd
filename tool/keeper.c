// The keeper is a C thread that does for Go what needs the program's
// descriptors: printing its messages, and ending a process that has outlived
// its last own thread.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool.h"

// After pthread_exit in main, the process ends with its last thread. This looks
// without opening a descriptor, which could change the numbers the program gets.
static bool only_our_threads_remain(void) {
  char byte;
  struct stat tasks;
  if (readlink("/proc/self/exe", &byte, 1) >= 0 || errno != ENOENT) return false;
  // The folder has two links of its own, and the ended main thread stays listed.
  return !stat("/proc/self/task", &tasks) && tasks.st_nlink == (nlink_t)go_thread_count() + 3;
}

static void *keep(void *unused) {
  for (int confirmed = 0; confirmed < 2;) {
    usleep(100000);
    say_pending();
    confirmed = only_our_threads_remain() ? confirmed + 1 : 0;
  }
  exit(0);
  return unused;
}

bool keeper_start(void) { return start_thread(keep, NULL); }
