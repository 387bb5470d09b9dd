// Two parties map one table. The work is always the same; the arguments choose only the timing.
// usage: schedules PARTIES TIMING [SEED]
// A kernel of the host plugin is in the program's address space, so it can wait on the program's flags.
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef TABLE
#define TABLE 512
#endif
#ifndef REGIONS
#define REGIONS 6
#endif
#ifndef EXTRA
#define EXTRA
#endif

static double table[TABLE], own[512], a[64], b[64], other[300], parts[32][16];
static double *second_table = table;
static atomic_int step;

// A party waits for a step, and then takes the next. Step 0 is no wait at all, and one below 0 is a delay.
#pragma omp declare target
static void turn(uintptr_t address, int at) {
  atomic_int *now = (atomic_int *)address;
  if (at < 0) usleep(-at);
  if (at <= 0) return;
  while (*now != at - 1) usleep(100);
  *now = at;
}
#pragma omp end declare target

// Each party has turns before its regions, twice inside one of them, and after them.
static struct timing { const char *name; int first[4], second[4]; } timing, timings[] = {
    {"first_covers", {0, 1, 4, 0}, {2, 0, 0, 3}},  {"second_covers", {2, 0, 0, 3}, {0, 1, 4, 0}},
    {"first_before", {0, 0, 0, 1}, {2, 0, 0, 0}},  {"second_before", {2, 0, 0, 0}, {0, 0, 0, 1}},
    {"first_leads", {0, 1, 4, 5}, {2, 3, 6, 0}},   {"second_leads", {2, 3, 6, 0}, {0, 1, 4, 5}},
};

static void *first(void *as_data) {
  uintptr_t at = (uintptr_t)&step;
  int in = timing.first[1], out = timing.first[2];
  turn(at, timing.first[0]);
  if (as_data) {
#pragma omp target data map(alloc: table)
    turn(at, in), turn(at, out);
  } else {
#pragma omp target map(to: table) map(tofrom: a)
    turn(at, in), turn(at, out), a[0] += table[0];
  }
  turn(at, timing.first[3]);
  return NULL;
}

static void *second(void *unused) {
  uintptr_t at = (uintptr_t)&step;
  double *t = second_table;
  turn(at, timing.second[0]);
  for (int i = 0; i < REGIONS; i++) {
    int in = i == 2 ? timing.second[1] : 0, out = i == 2 ? timing.second[2] : 0;
#pragma omp target map(tofrom: t[0:TABLE], b) EXTRA
    turn(at, in), turn(at, out), b[0] += t[i];
  }
  turn(at, timing.second[3]);
  return unused;
}

// A dynamic loop. One thread takes every iteration if the others come late.
static void loop(int late, int delay) {
#pragma omp parallel num_threads(3)
  {
    if (late && omp_get_thread_num() > 0)
      while (step < 12) usleep(100);
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 12; i++) {
      double *part = parts[i];
#pragma omp target map(to: table) map(from: part[0:16])
      part[0] = table[0] + usleep(delay * (i % 3));
      step++;
    }
  }
}

int main(int argc, char **argv) {
  const char *parties = argv[1];
  for (size_t i = 0; i < sizeof timings / sizeof *timings; i++)
    if (!strcmp(argv[2], timings[i].name)) timing = timings[i];
  if (argc > 3) {
    srand(atoi(argv[3]));
    for (int i = 0; i < 4; i++) timing.first[i] = -(rand() % 2 * (rand() % 8000)), timing.second[i] = -(rand() % 2 * (rand() % 8000));
  }
  if (!strcmp(parties, "private")) second_table = own;
  if (!strcmp(parties, "loop")) {
    loop(timing.first[0], abs(timing.first[1]) % 500);
  } else if (!strcmp(parties, "pthread")) {
    pthread_t thread;
    omp_get_num_devices(); // makes this the runtime's first thread
    pthread_create(&thread, NULL, second, NULL);
    first(NULL);
    pthread_join(thread, NULL);
  } else if (!strcmp(parties, "nowait")) {
    uintptr_t at = (uintptr_t)&step;
    int before = timing.first[0], in = timing.first[1], out = timing.first[2], after = timing.first[3];
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
      second(NULL);
#pragma omp task
      {
        turn(at, before);
#pragma omp target nowait map(to: table) map(tofrom: a)
        turn(at, in), turn(at, out), a[0] += table[0];
#pragma omp taskwait
        turn(at, after);
      }
    }
  } else {
#pragma omp parallel num_threads(2)
    {
      // Threads leave this barrier at different times.
      double *part = parts[omp_get_thread_num()];
#pragma omp target map(from: part[0:16])
      part[0] = 1;
#pragma omp barrier
      if (omp_get_thread_num() == 0) first(strcmp(parties, "data") ? NULL : table);
      else second(NULL);
    }
  }
  return other[0];
}
