// Heat spreading over a square plate. This is heat.c with one change: a target
// data construct keeps both arrays on the device for all the steps.
//
// Usage: heat_tuned [SIDE [STEPS]]
#include <stdio.h>
#include <stdlib.h>

static void step(int side, double *u, double *next) {
  int n = side * side;
#pragma omp target teams distribute parallel for map(tofrom: u[0:n], next[0:n])
  for (int y = 1; y < side - 1; y++)
    for (int i = y * side + 1; i < (y + 1) * side - 1; i++)
      next[i] = u[i] + 0.2 * (u[i - 1] + u[i + 1] + u[i - side] + u[i + side] - 4 * u[i]);
}

static void solve(int side, int steps, double *u, double *next) {
  int n = side * side;
#pragma omp target data map(tofrom: u[0:n]) map(to: next[0:n])
  for (int t = 0; t < steps; t += 2) {
    step(side, u, next);
    step(side, next, u);
  }
}

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 256, steps = argc > 2 ? atoi(argv[2]) : 100;
  if (side < 3 || side > 40000 || steps < 2 || steps % 2) {
    fprintf(stderr, "usage: %s [SIDE [STEPS]], with 3 <= SIDE <= 40000 and STEPS even\n", argv[0]);
    return 2;
  }
  double *u = calloc(side * side, sizeof *u), *next = calloc(side * side, sizeof *next);
  if (!u || !next) return 1;
  int centre = side / 2 * side + side / 2;
  u[centre] = 1000;
  solve(side, steps, u, next);
  printf("centre after %d steps: %.4f\n", steps, u[centre]);
  free(u);
  free(next);
}
