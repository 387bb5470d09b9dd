#include <stdio.h>
#define OFFLOAD _Pragma("omp target") // it's a macro
#define TWICE(x) \
  ((x) + (x))
void step(double *u, int n, int dev) {
#pragma omp target teams distribute parallel for \
    map(tofrom: u[0:n]) /* a comment } */ if(target: n > 1000) if(parallel: n > 4)
  for (int i = 0; i < n; i++)
    u[i] += 1.5e-3 * u[i >> 1] - 0x1p+2 + .5f; // }
  # pragma omp target device((dev + 1) % 2)
  {
    if (n <= 2 && u->a$b) { n <<= 1; } else if (n != 3) n--; else ++n;
    printf("a;b \" } %c\n", '}', L'\'', "café");
  }
#pragma omp metadirective when(user={condition(n)}: target) default(simd)
  do { n = TWICE(n); } while (n < 9);
  OFFLOAD
  u[0] = 0;
#if 0
  it's not code
#endif
#pragma omp target update /* over
  two lines */ to(u[0:n])
  // a comment that goes on \
  n = 1;
  copy(u,
       "one \
two", n); copy(u, 0, 1);
#pragma omp target \
  if(n)
  u[1] = 2;
}
