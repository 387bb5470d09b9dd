// libomptel-exit.so, which `omptel run` preloads. A process that ends by _exit runs
// no exit handlers, so without this its journal would look like that of a killed one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../exit_shim.h"

typedef void ending(int status);

static ending *watcher; // set while the tool starts
static ending *next_exit, *next_quick_exit;

void omptel_watch_exit(ending *function) { __atomic_store_n(&watcher, function, __ATOMIC_RELAXED); }

// A signal handler may call _exit, and must not enter the loader.
__attribute__((constructor)) static void find_originals(void) {
  next_exit = (ending *)dlsym(RTLD_NEXT, "_exit");
  next_quick_exit = (ending *)dlsym(RTLD_NEXT, "quick_exit");
}

__attribute__((noreturn)) static void end(ending *original, int status) {
  ending *tell = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  if (tell) tell(status);
  if (original) original(status);
  for (;;) syscall(SYS_exit_group, status); // an earlier constructor is ending the process
}

void _exit(int status) { end(next_exit, status); }
void _Exit(int status) { end(next_exit, status); }
void quick_exit(int status) { end(next_quick_exit, status); }
