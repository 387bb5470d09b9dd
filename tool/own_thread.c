// Starts and counts the library's own threads.
#include <errno.h>
#include <fenv.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guard.h"
#include "own_thread.h"

// In this library pthread_create is the wrapper in go_runtime.c, and the linker
// supplies the real one. It is weak so that go vet and go build work without that.
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *)
    __attribute__((weak));

static int running; // a count that orders no other memory

int own_thread_count(void) { return __atomic_load_n(&running, __ATOMIC_RELAXED); }

// glibc takes a copy of all thread-local data, such as threadprivate arrays, out
// of each new thread's stack, and fills it.
static size_t tls_bytes;
// The part of the executable's that starts as zeros. It lies at the same
// distance from the descriptor of every thread, which a library's need not.
static struct {
  intptr_t offset;
  size_t bytes;
} tls_zeros;

static int measure_module(struct dl_phdr_info *info, size_t size UNUSED, void *unused UNUSED) {
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
    if (p->p_type != PT_TLS) continue;
    tls_bytes += p->p_memsz + p->p_align;
    if (info->dlpi_tls_data && !info->dlpi_name[0]) {
      tls_zeros.bytes = p->p_memsz - p->p_filesz;
      tls_zeros.offset = (intptr_t)info->dlpi_tls_data + (intptr_t)p->p_filesz - (intptr_t)pthread_self();
    }
  }
  return 0;
}

void own_threads_init(void) { dl_iterate_phdr(measure_module, NULL); }

size_t thread_local_bytes(void) { return tls_bytes; }

// This thread never uses its copy, so it gives the memory back. The pages still read as zeros.
static void release_thread_local_zeros(void) {
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  uintptr_t start = (uintptr_t)pthread_self() + (uintptr_t)tls_zeros.offset;
  uintptr_t from = (start + page - 1) & -page, to = (start + tls_zeros.bytes) & -page;
  if (from < to) madvise((void *)from, to - from, MADV_DONTNEED);
}

static void *run(void *data) {
  struct thread_work work = *(struct thread_work *)data;
  free(data);
  fesetenv(FE_DFL_ENV);
  release_thread_local_zeros();
  if (work.prepare) work.prepare();
  __atomic_add_fetch(&running, 1, __ATOMIC_RELAXED);
  work.function(work.argument);
  __atomic_sub_fetch(&running, 1, __ATOMIC_RELAXED);
  return NULL;
}

int own_thread_create(pthread_t *thread, const pthread_attr_t *attributes, struct thread_work work) {
  struct thread_work *copy = malloc(sizeof *copy);
  if (!copy) return EAGAIN;
  *copy = work;
  pthread_attr_t enlarged;
  pthread_attr_init(&enlarged);
  size_t stack_bytes = 0;
  int detached = PTHREAD_CREATE_JOINABLE;
  pthread_attr_getstacksize(attributes ? attributes : &enlarged, &stack_bytes);
  if (attributes) pthread_attr_getdetachstate(attributes, &detached);
  pthread_attr_setstacksize(&enlarged, stack_bytes + tls_bytes);
  pthread_attr_setdetachstate(&enlarged, detached);
  struct guard g;
  guard_enter(&g, NULL); // the thread inherits its mask, which blocks all but SIGBUS
  int error = __real_pthread_create(thread, &enlarged, run, copy);
  guard_leave(&g);
  pthread_attr_destroy(&enlarged);
  if (error) free(copy);
  return error;
}

bool own_thread_start(void *(*function)(void *), void *argument) {
  pthread_t thread;
  return __real_pthread_create &&
         !own_thread_create(&thread, NULL, (struct thread_work){function, argument, NULL}) &&
         !pthread_detach(thread);
}
