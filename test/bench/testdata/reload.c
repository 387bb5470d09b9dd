// reload LIBRARY N: loads an offload library, calls it and unloads it, N times, and
// prints the nanoseconds that this took. The program's own region keeps the runtime alive.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc < 3) return 2;
#pragma omp target
  ;
  double start = omp_get_wtime();
  for (int i = atoi(argv[2]); i--;) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ((int (*)(int))dlsym(library, "bump"))(i);
    dlclose(library);
  }
  printf("%.0f\n", (omp_get_wtime() - start) * 1e9);
}
