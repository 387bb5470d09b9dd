// exiting [HOW]: one region in main, and two in the destructor of a static object.
// With HOW, a detached thread goes on offloading: by a "region", "nowait" or "routine".
// With "kernel" it is inside one when the exit begins.
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static int exiting, in_kernel;

static struct Last {
  ~Last() {
    for (int i = 0; i < 2; i++) {
#pragma omp target
      ;
    }
    __atomic_store_n(&exiting, 1, __ATOMIC_RELAXED);
  }
} last;

// It sleeps through the instant in which even the untraced program could abort,
// and wakes while the tool waits for the collector.
static void *monitor(void *argument) {
  const char *how = (const char *)argument;
  if (!strcmp(how, "kernel")) {
    int *entered = &in_kernel, *leave = &exiting;
#pragma omp target is_device_ptr(entered, leave)
    {
      __atomic_store_n(entered, 1, __ATOMIC_RELAXED);
      while (!__atomic_load_n(leave, __ATOMIC_RELAXED)) usleep(1000);
      usleep(700000);
    }
  }
  while (!__atomic_load_n(&exiting, __ATOMIC_RELAXED)) usleep(1000);
  for (int x = 0; !usleep(700000);) {
    if (!strcmp(how, "region")) {
#pragma omp target map(tofrom: x)
      x++;
    } else if (!strcmp(how, "nowait")) {
#pragma omp target nowait map(tofrom: x)
      x++;
#pragma omp taskwait
    } else {
      omp_target_free(omp_target_alloc(8, 0), 0);
    }
  }
  return nullptr;
}

int main(int argc, char **argv) {
  pthread_t thread;
  if (argc > 1 && !pthread_create(&thread, nullptr, monitor, argv[1])) pthread_detach(thread);
#pragma omp target
  ;
  while (argc > 1 && !strcmp(argv[1], "kernel") && !__atomic_load_n(&in_kernel, __ATOMIC_RELAXED)) usleep(1000);
  return 7;
}
