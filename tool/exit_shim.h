// What the preloaded libomptel-exit.so exports for libomptel.so.
#ifndef OMPTEL_EXIT_SHIM_H
#define OMPTEL_EXIT_SHIM_H

// How the program is about to end without its exit handlers. STAYING takes that back, as after a failed exec.
enum leaving { LEAVING_BY_EXIT, LEAVING_BY_EXEC, STAYING };
typedef void leaving_watcher(enum leaving how, int exit_status);

__attribute__((weak, visibility("default"))) void omptel_watch_exit(leaving_watcher *function);

#endif
