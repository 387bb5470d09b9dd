// LLVM 17 and 18 flag a target task just as they do one that is untied.
static double u[100], v[100];

__attribute__((noinline)) static void step(void) {
  // SITE target in step < *: 1 times, kernels 1, to 1/800, allocs 1, frees 1
#pragma omp target map(to : v)
  v[0]++;
}

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task untied
  {
    // SITE target in main < *: 1 times, kernels 1, to 1/800, allocs 1, frees 1
#pragma omp target map(to : u)
    u[0]++;
    step();
  }
}
