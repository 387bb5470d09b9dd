// What the preloaded libomptel-exit.so exports for libomptel.so.
#ifndef OMPTEL_EXIT_SHIM_H
#define OMPTEL_EXIT_SHIM_H

// The program is about to end without its exit handlers, or the call by which it meant to has returned.
enum leaving { LEAVING_BY_EXIT, LEAVING_BY_EXEC, STAYING };
typedef void leaving_watcher(enum leaving how, int exit_status);

__attribute__((weak, visibility("default"))) void omptel_watch_exit(leaving_watcher *function);

#endif
