// Offloads once, closes all descriptors but the standard three, prints a line, and waits for its input to end.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int x = 0;
#pragma omp target map(tofrom: x)
  x++;
  for (int fd = 3; fd < 2048; fd++) close(fd);
  puts("idle");
  fflush(stdout);
  while (getchar() != EOF) {}
}
