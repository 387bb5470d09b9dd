// The callers of nested parallel regions, for the threads that begin them and for their workers.
#include <omp.h>

#define APART __attribute__((noinline)) static

APART void launch(void) {
  int own[10] = {0};
  // SITE target in launch < inner < inner < outer < outer < main: 4 times, kernels 4, to 4/160, allocs 4, frees 4
  // SITE target in launch < outer < outer < main: 2 times, kernels 2, to 2/80, allocs 2, frees 2
  // SITE target in launch < main: 1 times, kernels 1, to 1/40, allocs 1, frees 1
#pragma omp target map(to : own)
  own[0]++;
}

APART void inner(void) {
#pragma omp parallel num_threads(2)
  {
    launch();
    __asm__ volatile(""); // here and below, so that the last call is no tail call
  }
  __asm__ volatile("");
}

APART void outer(void) {
#pragma omp parallel num_threads(2)
  {
    inner();
    launch();
    __asm__ volatile("");
  }
  __asm__ volatile("");
}

int main(void) {
  omp_set_max_active_levels(2);
  launch(); // LLVM 17 and 18 announce their devices only now, and until then omptel ignores parallel regions
  outer();
}
