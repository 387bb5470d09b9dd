// A linked library offloads before main. That is no hard pause, whichever thread ends the process.
// RUN: %cc -g -DLIBRARY -shared -fPIC %s -o %t.so && %cc -g %s %t.so -o %t
// RUN: for how in return thread; do unharmed %t %t $how | FileCheck %s || exit 1; for mode in full live record; do \
// RUN:   omptel baseline %t.$mode 2>&1 | FileCheck %s --check-prefix=BASELINE --implicit-check-not=omptel: || exit 1; done; done
// RUN: unharmed %t %t pause && omptel dump %t.full 2>&1 | grep -c 'as a hard pause does'
// CHECK: status 0
// BASELINE: "function": "warm_up"
// BASELINE: "function": "cool_down"
// BASELINE: "function": "main"
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef LIBRARY
int warm;

__attribute__((constructor)) static void warm_up(void) {
#pragma omp target map(from: warm)
  warm = 1;
}

void cool_down(void) {
#pragma omp target map(from: warm)
  warm = 0;
}
#else
extern int warm;
void cool_down(void);

static void *leave(void *unused) { exit(!!unused); }

int main(int argc, char **argv) {
  if (argc < 2 || !warm) return 1;
#pragma omp target
  ;
  if (!strcmp(argv[1], "pause")) {
    omp_get_max_threads();
    _Exit(omp_pause_resource(omp_pause_hard, omp_get_initial_device()));
  }
  atexit(cool_down);
  pthread_t thread;
  if (!strcmp(argv[1], "thread") && !pthread_create(&thread, NULL, leave, NULL)) pthread_join(thread, NULL);
}
#endif
