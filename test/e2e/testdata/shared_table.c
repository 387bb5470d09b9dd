// Two threads launch 100 kernels each, which read one table. With HELD a data region keeps it on the device.
// The threads are a team, or with an argument the program's own. A lock keeps their regions apart, so that
// without HELD each one copies the table; the runtime does not tell a tool of that lock.
#include <pthread.h>

static double table[512];
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *look_up(void *unused) {
  for (int i = 0; i < 100; i++) {
    pthread_mutex_lock(&turn);
#pragma omp target map(to: table)
    table[1] = table[0];
    pthread_mutex_unlock(&turn);
  }
  return unused;
}

int main(int argc, char **argv) {
  (void)argv;
#ifdef HELD
#pragma omp target data map(to: table)
#endif
  if (argc > 1) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, look_up, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  } else {
#pragma omp parallel num_threads(2)
    look_up(NULL);
  }
}
