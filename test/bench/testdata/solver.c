// solver STEPS [MICROSECONDS]: a workload like a real code's. A step has about 400 regions at a hundred sites, reached
// through several callers, with halo copies of several sizes, nowait regions, and a reduction. Every seventh step has
// diagnostics too. Its kernels do no work, but each in a sweep may be followed by that long a wait.
// It prints the nanoseconds that the steps took, and the wall clock and the resident bytes at their end.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { FIELDS = 12, CELLS = 4096, SIDES = 4, WIDEST_HALO = 256, KERNELS = 96 };
static double *fields[FIELDS], *halos[SIDES];
static long kernel_time;

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_REALTIME, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

static long resident_bytes(void) {
  long pages;
  FILE *f = fopen("/proc/self/statm", "r");
  if (!f || fscanf(f, "%*d %ld", &pages) != 1) abort();
  fclose(f);
  return pages * sysconf(_SC_PAGESIZE);
}

#define KERNEL(name)                                                      \
  __attribute__((noinline)) static void name(double *out, double *in) {   \
    _Pragma("omp target map(alloc: out[0:CELLS], in[0:CELLS])") out[0] = in[1]; \
  }
#define NAME(name) name,
#define EIGHT(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7)
#define ALL(each)                                                                                                   \
  EIGHT(each, flux) EIGHT(each, advect) EIGHT(each, diffuse) EIGHT(each, limit) EIGHT(each, state) EIGHT(each, source) \
  EIGHT(each, wall) EIGHT(each, smooth) EIGHT(each, coarsen) EIGHT(each, refine) EIGHT(each, correct) EIGHT(each, check)
ALL(KERNEL)
static void (*const kernels[KERNELS])(double *, double *) = {ALL(NAME)};

__attribute__((noinline)) static void exchange(double *field, int depth) {
  for (int side = 0; side < SIDES; side++) {
    double *halo = halos[side];
    int length = depth * (side < 2 ? 64 : 48);
#pragma omp target map(alloc: halo[0:length], field[0:CELLS])
    halo[0] = field[side];
#pragma omp target update from(halo[0:length])
#ifdef WITH_MPI
    MPI_Sendrecv_replace(halo, length, MPI_DOUBLE, 0, side, 0, side, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    halo[0] += 1;
#pragma omp target update to(halo[0:length])
#pragma omp target map(alloc: halo[0:length], field[0:CELLS])
    field[side] = halo[0];
  }
}

__attribute__((noinline)) static void sweep(int first, int count, int shift) {
  for (int k = first; k < first + count; k++) {
    kernels[k](fields[(k + shift) % FIELDS], fields[(k + 1) % FIELDS]);
    if (kernel_time)
      for (long end = now() + kernel_time; now() < end;) continue;
  }
  exchange(fields[shift], 1 + shift % 3);
}

__attribute__((noinline)) static void boundaries(void) {
  for (int i = 0; i < 8; i++) {
    double *field = fields[i % 4];
#pragma omp target map(alloc: field[0:CELLS]) nowait depend(inout: field[0])
    field[2] += 1;
  }
#pragma omp taskwait
}

__attribute__((noinline)) static double residual(double *field) {
  double sum = 0;
#pragma omp target map(tofrom: sum) map(alloc: field[0:CELLS])
  sum += field[0];
  return sum;
}

__attribute__((noinline)) static double stage(int number) {
  sweep(0, 32, number);
  sweep(32, 24, number + 3);
  boundaries();
  sweep(56, 32, number + 6);
  return residual(fields[number]);
}

int main(int argc, char **argv) {
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  for (int i = 0; i < FIELDS + SIDES; i++) {
    int length = i < FIELDS ? CELLS : WIDEST_HALO;
    double *array = calloc(length, sizeof *array);
    *(i < FIELDS ? &fields[i] : &halos[i - FIELDS]) = array;
#pragma omp target enter data map(to: array[0:length])
  }
  kernel_time = argc > 2 ? 1000 * atol(argv[2]) : 0;
  long start = now();
  for (int step = 0; step < (argc > 1 ? atoi(argv[1]) : 1); step++) {
    double error = stage(0) + stage(1);
    if (step % 7 == 0) sweep(88, 8, 9);
    fields[0][3] = error + stage(2);
  }
  long end = now();
  printf("%ld %ld %ld\n", end - start, end, resident_bytes());
  for (int i = 0; i < FIELDS + SIDES; i++) {
    double *array = i < FIELDS ? fields[i] : halos[i - FIELDS];
#pragma omp target exit data map(release: array[0:0])
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
