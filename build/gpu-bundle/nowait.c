// A chain of nowait constructs. test/lit/constructs/nowait.c calls usleep in a
// kernel, which a GPU cannot.
int main(void) {
  double a[512] = {0};
#pragma omp target enter data nowait depend(out: a) map(to: a)
  for (int i = 0; i < 10; i++) {
#pragma omp target nowait depend(inout: a) map(alloc: a)
    a[0]++;
  }
#pragma omp target exit data nowait depend(inout: a) map(from: a)
#pragma omp taskwait
  return a[0] != 10;
}
