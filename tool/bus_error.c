// A store into a mapped file raises SIGBUS once the file has been truncated, or if a full
// copy-on-write file system has no room for the page. Any other SIGBUS is the program's.
#include "bus_error.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// In this library sigaction is the wrapper in go_runtime.c, and the linker supplies the real one.
int __real_sigaction(int, const struct sigaction *, struct sigaction *) __attribute__((weak));

void (*on_bus_error)(void);

static struct mapping {
  uintptr_t start, size;
  const struct mapping *next;
} const *mappings;
static uintptr_t page_size;

bool bus_errors_watch(void *start, size_t size) {
  struct mapping *added = malloc(sizeof *added);
  if (!added) return false;
  page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
  *added = (struct mapping){(uintptr_t)start, size, mappings};
  __atomic_store_n(&mappings, added, __ATOMIC_RELEASE); // pairs with the load in replace_page
  bus_errors_arm();
  return true;
}

static bool replace_page(uintptr_t address) {
  for (const struct mapping *m = __atomic_load_n(&mappings, __ATOMIC_ACQUIRE); m; m = m->next) {
    if (address - m->start >= m->size) continue;
    void *page = (void *)(address & -page_size);
    return mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page;
  }
  return false;
}

// A signal that is the program's is sent again with the program's action in place, so that it arrives with that
// action's flags and mask.
static void handle(const struct sigaction *displaced, siginfo_t *info) {
  int saved_errno = errno;
  if (info && info->si_code > 0 && replace_page((uintptr_t)info->si_addr)) {
    on_bus_error();
  } else {
    __real_sigaction(SIGBUS, displaced, NULL);
    if (!info || syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), SIGBUS, info)) raise(SIGBUS);
  }
  errno = saved_errno;
}

// A program's handler may call or restore the one that it replaced, which was ours. So each
// action that is displaced gets a handler of its own, which then leads on to the right one.
enum { LEVELS = 4 };
static struct sigaction displaced[LEVELS];
static size_t levels_used;

#define HANDLER(level)                                                                    \
  static void handler_##level(int number UNUSED, siginfo_t *info, void *context UNUSED) { \
    handle(&displaced[level], info);                                                      \
  }
HANDLER(0) HANDLER(1) HANDLER(2) HANDLER(3)
static void (*const handlers[LEVELS])(int, siginfo_t *, void *) = {handler_0, handler_1, handler_2, handler_3};

static void displace(const struct sigaction *present) {
  size_t level = 0;
  for (; level < levels_used; level++) {
    if (present->sa_sigaction == handlers[level]) return;
    if (present->sa_sigaction == displaced[level].sa_sigaction) break;
  }
  if (level == LEVELS) return;
  if (level == levels_used) levels_used++;
  struct sigaction ours = {.sa_sigaction = handlers[level], .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&ours.sa_mask);
  displaced[level] = *present;
  __real_sigaction(SIGBUS, &ours, &displaced[level]);
}

// A lock for displaced and levels_used, for which no thread waits. The exchange that takes it pairs with the store
// that frees it.
static bool arming;

void bus_errors_arm(void) {
  if (!__real_sigaction || !__atomic_load_n(&mappings, __ATOMIC_RELAXED)) return;
  if (__atomic_exchange_n(&arming, true, __ATOMIC_ACQUIRE)) return;
  struct sigaction present;
  if (!__real_sigaction(SIGBUS, NULL, &present)) displace(&present);
  __atomic_store_n(&arming, false, __ATOMIC_RELEASE);
}

static bool change_mask(int how) {
  sigset_t one, before;
  sigemptyset(&one);
  sigaddset(&one, SIGBUS);
  return !pthread_sigmask(how, &one, &before) && sigismember(&before, SIGBUS);
}

bool bus_errors_unblock(void) { return change_mask(SIG_UNBLOCK); }

void bus_errors_block(void) { change_mask(SIG_BLOCK); }

// A child has none of the mappings, and may get their addresses for files of its own.
void bus_errors_after_fork(void) {
  mappings = NULL;
  arming = false;
}
