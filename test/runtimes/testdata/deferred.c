// Data constructs with nowait. Without -g, clang 18's own code for them crashes.
static double w[500];

int main(void) {
  // SITE enter_data in main: 1 times, nowait, to 1/4000, allocs 1
#pragma omp target enter data map(to : w) nowait depend(out : w)
  // SITE update in main: 1 times, nowait, to 1/800
#pragma omp target update to(w[0 : 100]) nowait depend(inout : w)
  // SITE exit_data in main: 1 times, nowait, from 1/4000, frees 1
#pragma omp target exit data map(from : w) nowait depend(inout : w)
#pragma omp taskwait
}
