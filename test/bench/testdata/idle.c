// idle THREADS: each thread offloads a little, and then all sleep. Prints the
// percentage of a core that the process uses in ten seconds of that.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static sem_t finished;

static void *offload_and_sleep(void *unused) {
  for (int i = 0, x = 0; i < 300; i++) {
#pragma omp target map(tofrom: x)
    x++;
  }
  sem_post(&finished);
  pause();
  return unused;
}

int main(int argc, char **argv) {
  enum { SECONDS = 10 };
  sem_init(&finished, 0, 0);
  for (int threads = argc > 1 ? atoi(argv[1]) : 0; threads--; sem_wait(&finished)) {
    pthread_t thread;
    pthread_create(&thread, NULL, offload_and_sleep, NULL);
  }
  sleep(4); // for export to catch up
  clock_t before = clock();
  sleep(SECONDS);
  printf("%f\n", 100.0 * (clock() - before) / CLOCKS_PER_SEC / SECONDS);
}
