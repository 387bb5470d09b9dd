// Four threads make nowait regions. They share the table, unless PRIVATE is defined.
#include <unistd.h>

static double table[512], other[64], parts[32][16];

int main(void) {
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 32; i++) {
    double *part = parts[i];
#ifdef PRIVATE
#pragma omp target nowait map(from: part[0:16]) EXTRA
#else
#pragma omp target nowait map(to: table) map(from: part[0:16]) EXTRA
#endif
    part[0] = usleep(i % 5 * 40);
  }
  return table[0] + other[0];
}
