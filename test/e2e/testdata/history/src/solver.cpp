// solver STEPS [resume]
#include "port.hpp"

extern "C" int atoi(const char *), raise(int);

constexpr int n = 1024; // an array has 8 KiB
static double field[n], fluxes[n], weights[n];
static double table[19200]; // 150 KiB

static void step(double *u, double *flux) {
  forall(n, [=](int i) { flux[i] = u[i] / 2; });
  forall(n, [=](int i) { u[i] -= flux[i]; });
}

static void relax(double *u) {
#pragma omp target teams distribute parallel for map(to: weights) // relax
  for (int i = 0; i < n; i++) u[i] *= weights[i];
}

static void rescale(double *u) {
#pragma omp target teams distribute parallel for // scale
  for (int i = 0; i < n; i++) u[i] *= 2;
#pragma omp target teams distribute parallel for // shift
  for (int i = 0; i < n; i++) u[i] += 1;
}

static void wipe(double *flux) {
#pragma omp target teams distribute parallel for // wipe
  for (int i = 0; i < n; i++) flux[i] = 0;
}

int main(int argc, char **argv) {
  const int steps = atoi(argv[1]);
#pragma omp target enter data map(to: table) // table
#pragma omp target enter data map(to: field) map(alloc: fluxes) // fields
  for (int t = 0; t < steps; t++) {
    wipe(fluxes);
    step(on_device(field), on_device(fluxes));
    relax(field);
    rescale(field);
  }
  download(field, n); // result
#pragma omp target update from(fluxes) // diagnostics
  return 0;
}
