// libomptel-exit.so, which `omptel run` preloads. A program that ends by _exit or exec runs
// no exit handlers, so without this its journal would look like that of a killed one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "../exit_shim.h"

static leaving_watcher *watcher; // set while the tool starts; orders no other memory

void omptel_watch_exit(leaving_watcher *function) { __atomic_store_n(&watcher, function, __ATOMIC_RELAXED); }

static void tell(enum leaving how, int status) {
  leaving_watcher *function = __atomic_load_n(&watcher, __ATOMIC_RELAXED);
  int saved_errno = errno;
  if (function) function(how, status);
  errno = saved_errno;
}

#define WRAPPED(each) \
  each(_exit) each(quick_exit) each(daemon) each(execv) each(execve) each(execvp) each(execvpe) each(fexecve)
#define DECLARE(name) static __typeof__(&name) next_##name;
WRAPPED(DECLARE)

// Another library's constructor may call one before find_originals has run.
#define NEXT(name) (next_##name ? next_##name : (__typeof__(&name))dlsym(RTLD_NEXT, #name))

// A signal handler, or a child of vfork, may call them, and must not enter the loader.
__attribute__((constructor)) static void find_originals(void) {
#define FIND(name) next_##name = NEXT(name);
  WRAPPED(FIND)
}

__attribute__((noreturn)) static void end(void (*original)(int), int status) {
  tell(LEAVING_BY_EXIT, status);
  original(status);
  abort();
}

void _exit(int status) { end(NEXT(_exit), status); }
void _Exit(int status) { end(NEXT(_exit), status); }
void quick_exit(int status) { end(NEXT(quick_exit), status); }

static int stay(int result) {
  tell(STAYING, 0);
  return result;
}

// These return to the same process only if they fail. Each needs a wrapper, since when glibc
// implements one by another, that inner call does not come to this library.
#define LEAVE(how, name, ...) (tell(how, 0), stay(NEXT(name)(__VA_ARGS__)))

typedef char *const words[];

int daemon(int keep_folder, int keep_files) { return LEAVE(LEAVING_BY_EXIT, daemon, keep_folder, keep_files); }
int execv(const char *path, words argv) { return LEAVE(LEAVING_BY_EXEC, execv, path, argv); }
int execvp(const char *file, words argv) { return LEAVE(LEAVING_BY_EXEC, execvp, file, argv); }
int execve(const char *path, words argv, words env) { return LEAVE(LEAVING_BY_EXEC, execve, path, argv, env); }
int execvpe(const char *file, words argv, words env) { return LEAVE(LEAVING_BY_EXEC, execvpe, file, argv, env); }
int fexecve(int fd, words argv, words env) { return LEAVE(LEAVING_BY_EXEC, fexecve, fd, argv, env); }

// Counts the arguments of an execl after its first, with the NULL that ends them.
static size_t count_rest(va_list rest) {
  va_list copy;
  va_copy(copy, rest);
  size_t count = 1;
  while (va_arg(copy, char *)) count++;
  va_end(copy);
  return count;
}

// Defines an execl by the execv that it stands for. That call may take one more argument from rest.
#define LIST_FORM(name, call)                                          \
  int name(const char *program, const char *first, ...) {              \
    va_list rest;                                                      \
    va_start(rest, first);                                             \
    size_t count = count_rest(rest);                                   \
    char *argv[1 + count];                                             \
    argv[0] = (char *)first;                                           \
    for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *); \
    int result = call;                                                 \
    va_end(rest);                                                      \
    return result;                                                     \
  }

LIST_FORM(execl, execv(program, argv))
LIST_FORM(execlp, execvp(program, argv))
LIST_FORM(execle, execve(program, argv, va_arg(rest, char **)))
