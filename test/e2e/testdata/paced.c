// For each number on stdin, runs that many regions on each of four threads and prints "done".
#include <stdio.h>

int main(void) {
  for (int regions; scanf("%d", &regions) == 1;) {
#pragma omp parallel num_threads(4)
    for (int i = 0, x = 0; i < regions; i++) {
#pragma omp target map(tofrom: x)
      x++;
    }
    puts("done");
    fflush(stdout);
  }
}
