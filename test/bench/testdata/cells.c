// cells SIDE STEPS: the game of life on bytes, which is the observer's worst case, since each byte has a state of its own.
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  int side = atoi(arguments[count - 2]), steps = atoi(arguments[count - 1]), n = side * side, alive = 0;
  char *now = malloc(n), *next = calloc(n, 1);
  for (int i = 0; i < n; i++) now[i] = i * 7 % 11 < 4;
#pragma omp target data map(now[0:n], next[0:n])
  for (int step = 0; step < steps; step++) {
    char *from = step % 2 ? next : now, *to = step % 2 ? now : next;
#pragma omp target teams distribute parallel for
    for (int i = side + 1; i < n - side - 1; i++) {
      int around = -from[i];
      for (int row = -side; row <= side; row += side) around += from[i + row - 1] + from[i + row] + from[i + row + 1];
      to[i] = around == 3 || (around == 2 && from[i]);
    }
  }
  for (int i = 0; i < n; i++) alive += now[i];
  printf("%d\n", alive);
}
