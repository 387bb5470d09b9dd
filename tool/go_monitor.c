// The monitor is a C thread that runs beside Go and has the program's
// descriptors, which Go's threads lack. It prints Go's messages, and it ends the
// process when the program's last thread has ended, since Go's threads never do.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bus_error.h"
#include "go.h"
#include "message.h"
#include "own_thread.h"

// Whether main has called pthread_exit, which makes /proc/self/exe unreadable,
// and the program's other threads have ended too. This opens no descriptor,
// because that could change the numbers that the program's files get.
static bool only_our_threads_remain(void) {
  char byte;
  struct stat tasks;
  if (readlink("/proc/self/exe", &byte, 1) >= 0 || errno != ENOENT) return false;
  // The folder has a link for each thread, the ended main thread included, and two more.
  return !stat("/proc/self/task", &tasks) && tasks.st_nlink == (nlink_t)own_thread_count() + 3;
}

static void *monitor(void *unused) {
  for (int confirmed = 0; confirmed < 2;) {
    usleep(100000);
    message_print_queue();
    bus_errors_arm();
    confirmed = only_our_threads_remain() ? confirmed + 1 : 0;
  }
  exit(0);
  return unused;
}

bool go_monitor_start(void) { return own_thread_start(monitor, NULL); }
