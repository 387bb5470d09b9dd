// For the page's selections. Two callers reach one kernel, each with an array that the callee calls v.
#include <stdlib.h>
#include <unistd.h>

enum { N = 1 << 16 };
void defer(double *small), start_helpers(void);
__attribute__((noinline)) static void scale(double *v, int microseconds) {
#pragma omp target update to(v[0:N])
#pragma omp target map(alloc: v[0:N])
  usleep(microseconds), v[0] *= 2;
}

int main(int argc, char **argv) { start_helpers();
  double *big = calloc(4 * N, sizeof *big), *small = calloc(N, sizeof *small);
#pragma omp target data map(to: big[0:4 * N], small[0:N])
  {
    for (int i = 0; i < 3; i++) scale(big, 2000), defer(big);
    for (int i = 0; i < 5; i++) {
      scale(small, 100);
      usleep(i == 3 ? 150000 : 30000);
      defer(small);
    }
  }
  if (argc > 1) { // a mistake
    small[0] = 3;
#pragma omp target map(from: small[0:N])
    small[2] = small[0];
  }
  return argv == NULL;
}

__attribute__((noinline)) void defer(double *small) {
#pragma omp target nowait map(alloc: small[0:N])
  small[1] = 1;
#pragma omp taskwait
}

// The first nowait region starts the runtime's threads, which on a busy machine would blur the gaps above.
void start_helpers(void) {
#pragma omp target nowait
  {}
#pragma omp taskwait
}
