// Three synchronous regions, each with a copy there and back.
static double a[4096];
int main(void) {
  double *p = a;
  for (int i = 0; i < 3; i++) {
#pragma omp target teams distribute parallel for map(tofrom: p[0:4096])
    for (int j = 0; j < 4096; j++) p[j]++;
  }
}
