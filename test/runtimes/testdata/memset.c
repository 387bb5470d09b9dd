// LLVM reports a memset as a copy.
#include <omp.h>

int main(void) {
  // SITE alloc in main: 1 times, allocs 1
  void *on_device = omp_target_alloc(800, 0);
  // SITE memset in main: 1 times, memsets 1
  omp_target_memset(on_device, 0, 800, 0);
  // SITE free in main: 1 times, frees 1
  omp_target_free(on_device, 0);
}
