// A program for the report page. With an argument it crashes. </script><img src=x>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>

// Both copy "1.0 MiB" in all: 8 * 16,500 * 8 bytes here, and 8 * 16,400 * 8 below.
__attribute__((noinline)) static void smooth(double *a) {
  int n = 16500;
#pragma omp target map(to: a[0:n])
  a[0] = n;
}

__attribute__((noinline)) static void damp(double *b) {
#pragma omp target map(to: b[0:16400])
  b[0] = 1;
}

int main(int argc, char **argv) {
  double *a = calloc(16500, sizeof *a), *b = calloc(16400, sizeof *b);
  omp_get_max_threads();
  omp_control_tool(64, 0, "<img src=x>");
  for (int i = 0; i < 8; i++)
    smooth(a);
  omp_control_tool(65, 0, NULL);
  for (int i = 0; i < 8; i++)
    damp(b);
  omp_target_alloc(4096, omp_get_default_device());
  if (argc > 1 && argv[1]) raise(SIGSEGV);
}
