// What the preloaded libomptel-exit.so exports for libomptel.so.
#ifndef OMPTEL_EXIT_SHIM_H
#define OMPTEL_EXIT_SHIM_H

// The function is told the status of an exit that runs no exit handlers.
__attribute__((weak, visibility("default"))) void omptel_watch_exit(void (*function)(int status));

#endif
