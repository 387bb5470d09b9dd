// Starts the Go runtime late and keeps it from touching the program.
//
// All that leans on Go's internals is in this file, build/late-start.ld and
// the --wrap flags in the Makefile. test/lit/unharmed catches a Go release that
// changes them. docs/dev/architecture.md lists what each measure prevents.
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "go.h"
#include "own_thread.h"

// The linker supplies these. They are weak so that go vet and go build work without it.
#define FROM_LINKER __attribute__((weak, visibility("hidden")))
extern void (*const go_initializers[])(int, char **, char **) FROM_LINKER;
int __real_sigaction(int, const struct sigaction *, struct sigaction *) __attribute__((weak));

static THREAD_LOCAL bool on_go_thread;
static void (*go_fault_handler)(int, siginfo_t *, void *);
static struct rlimit open_files;

// Lets a signal that was meant for the program have its default effect.
static void act_by_default(int number, const siginfo_t *info) {
  __real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (info->si_code <= 0) raise(number); // a fault repeats by itself
}

// Keeps a nil dereference in Go a panic that can be recovered.
static void on_fault(int number, siginfo_t *info, void *context) {
  if (on_go_thread && info->si_code > 0 && go_fault_handler)
    go_fault_handler(number, info, context);
  else
    act_by_default(number, info);
}

// Each Go thread unblocks SIGCHLD, SIGPROF, SIGRTMIN and more, whatever mask it
// inherits. A SIGSTKFLT left pending arrives at that very moment, and this
// blocks them again through the context that the thread returns to.
static void on_unblock(int number, siginfo_t *info, void *context) {
  if (!on_go_thread || info->si_code != SI_TKILL) {
    act_by_default(number, info);
    return;
  }
  sigset_t *mask = &((ucontext_t *)context)->uc_sigmask;
  for (int blocked = 1; blocked < NSIG; blocked++)
    if (blocked != SIGSEGV) sigaddset(mask, blocked);
}

static bool handler_is(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction now;
  return !__real_sigaction(number, NULL, &now) && now.sa_sigaction == handler;
}

static void install_over_default(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  if (handler_is(number, NULL)) __real_sigaction(number, &action, NULL);
}

// Go is told that every signal has its default action, and changes none.
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (number == SIGSEGV && action) go_fault_handler = action->sa_sigaction;
  if (old) memset(old, 0, sizeof *old);
  return 0;
}

static void prepare_go_thread(void) {
  on_go_thread = true;
  if (handler_is(SIGSTKFLT, on_unblock)) raise(SIGSTKFLT);
}

// Go aborts the process when it gets no thread, so it is made to wait for one.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
  struct thread_work work = {function, argument, prepare_go_thread};
  while (own_thread_create(thread, attributes, work)) usleep(100000);
  return 0;
}

// Gives this thread, and those it starts, a descriptor table with nothing of the program's.
static bool isolate_descriptors(void) {
  enum { CLOSE_RANGE = 436, UNSHARE = 2 }; // Linux 5.9, and not in older headers
  if (syscall(CLOSE_RANGE, 0u, ~0u, UNSHARE)) {
    if (unshare(CLONE_FILES)) return false;
    for (rlim_t fd = 0; fd < open_files.rlim_cur && fd < 65536; fd++) close((int)fd);
  }
  // A stray print of Go's must not land in a socket or a file.
  return open("/dev/null", O_RDWR) == 0 && dup(0) == 1 && dup(0) == 2;
}

// Builds what the kernel puts on a new stack: arguments, environment, auxiliary
// vector. The program's own GO variables are not meant for this Go.
static char **go_arguments(void) {
  static char *const own[] = {"omptel", NULL, "GOMAXPROCS=2", "GODEBUG=asyncpreemptoff=1"};
  static const unsigned long keys[] = {AT_PAGESZ, AT_HWCAP, AT_HWCAP2, AT_SYSINFO_EHDR};
  static char **vector; // Go keeps using it
  size_t count = 0;
  while (environ && environ[count]) count++;
  vector = calloc(COUNT(own) + count + 2 * COUNT(keys) + 3, sizeof *vector);
  if (!vector) return NULL;
  char **at = mempcpy(vector, own, sizeof own);
  for (size_t i = 0; i < count; i++) {
    char *copy = strncmp(environ[i], "GO", 2) ? strdup(environ[i]) : NULL;
    if (copy) *at++ = copy;
  }
  uintptr_t *auxiliary = (uintptr_t *)(at + 1);
  for (size_t i = 0; i < COUNT(keys); i++) {
    *auxiliary++ = keys[i];
    // Go aborts without the page size, and on arm64 an old loader that is run as a command loses the vector.
    *auxiliary++ = keys[i] == AT_PAGESZ ? (uintptr_t)sysconf(_SC_PAGESIZE) : getauxval(keys[i]);
  }
  return vector;
}

static bool being_debugged(void) {
  FILE *status = fopen("/proc/self/status", "re");
  char line[256];
  int tracer = 0;
  while (status && fgets(line, sizeof line, status)) sscanf(line, "TracerPid: %d", &tracer);
  if (status) fclose(status);
  return tracer;
}

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

// Loading and starting touch nearly all of the library, and the program would keep those pages for its whole life.
// They are the file's own, so whatever is needed again comes back.
void go_shed_pages(void) {
  const char *base = (const char *)&__ehdr_start;
  const Elf64_Phdr *segments = (const Elf64_Phdr *)(base + __ehdr_start.e_phoff);
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (const Elf64_Phdr *p = segments; p < segments + __ehdr_start.e_phnum; p++) {
    uintptr_t start = ADDRESS(base) + p->p_vaddr, from = (start + page - 1) & -page, to = (start + p->p_filesz) & -page;
    if (p->p_type == PT_LOAD && !(p->p_flags & PF_W) && from < to) madvise((void *)from, to - from, MADV_DONTNEED);
  }
}

static sem_t isolated;
static bool booted;

static void *boot(void *arguments) {
  bool ready = booted = isolate_descriptors();
  if (ready) {
    unshare(CLONE_FS); // relative paths in OTEL_ variables outlast the program's chdir
    install_over_default(SIGSEGV, on_fault);
    if (!being_debugged()) install_over_default(SIGSTKFLT, on_unblock); // it would stop gdb
  }
  sem_post(&isolated);
  if (ready) go_initializers[0](1, arguments, (char **)arguments + 2);
  return NULL;
}

bool go_start(void) {
  getrlimit(RLIMIT_NOFILE, &open_files);
  sem_init(&isolated, 0, 0);
  go_request_init();
  go_shed_pages();
  char **arguments = go_arguments();
  if (!arguments || !own_thread_start(boot, arguments)) return false;
  while (sem_wait(&isolated)) continue;
  return booted;
}

// Go raises the limit on open files as it starts, and children would inherit that.
void go_restore_limits(void) {
  struct rlimit now;
  if (!getrlimit(RLIMIT_NOFILE, &now) && now.rlim_cur == open_files.rlim_max - 1)
    setrlimit(RLIMIT_NOFILE, &open_files);
}

static bool limit_below(int resource, rlim_t least) {
  struct rlimit limit;
  return !getrlimit(resource, &limit) && limit.rlim_cur < least;
}

const char *go_why_not(void) {
  const char *preload = getenv("LD_PRELOAD");
  if (!go_initializers) return "the library was not linked by its Makefile";
  // Go reserves about 2 GB of addresses, which would come out of the program's share.
  if (limit_below(RLIMIT_AS, RLIM_INFINITY)) return "address space is limited (ulimit -v)";
  if (limit_below(RLIMIT_DATA, RLIM_INFINITY)) return "data size is limited (ulimit -d)";
  if (limit_below(RLIMIT_NOFILE, 64)) return "few files may be open (ulimit -n)";
  if (limit_below(RLIMIT_NPROC, 512)) return "few threads may run (ulimit -u)";
  // Each of Go's threads would begin by filling a copy of it.
  if (thread_local_bytes() > (size_t)1 << 30) return "the program has over 1 GiB of thread-local data";
  if (preload && strstr(preload, "vgpreload")) return "the program runs under valgrind";
  return NULL;
}
