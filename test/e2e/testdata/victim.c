// victim COUNTS HOW: offloads from two threads until it dies, and keeps in a
// shared file how many regions each has finished.
#include <fcntl.h>
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  volatile int64_t *counts = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
  int fault = !strcmp(argv[2], "fault");
#pragma omp parallel num_threads(2)
  for (int me = omp_get_thread_num(), x = 0;; counts[me]++) {
    int last = me == 0 && counts[0] == 3000;
    if (last && !strcmp(argv[2], "abort")) abort();
    if (last && !strcmp(argv[2], "_exit")) _exit(0);
#pragma omp target map(tofrom: x)
    {
      if (last && fault) *(volatile int *)8 = 0;
      x++;
    }
  }
}
