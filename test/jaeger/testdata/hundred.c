// 40 steps of 100 kernels, in ranges. Site n of 100 to 199 spins for 40 * (n - 99)² ns, and one for 2 ms.
// Its array stays on the device, but exchange maps another anew in each step.
#include <omp.h>

enum { N = 1 << 19, BEGIN_RANGE = 64, END_RANGE = 65 };
static double field[N], halo[N];

#define STAGE(n)                                                          \
  __attribute__((noinline)) static void stage##n(void) {                  \
    double spin = n == 142 ? 2e-3 : (n - 99) * (n - 99) * 4e-8;                      \
    _Pragma("omp target map(tofrom: field)")                              \
    for (double end = omp_get_wtime() + spin; omp_get_wtime() < end;) field[n]++; \
  }
#define CALL(n) stage##n();
#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define FIFTY(each, a, b, c, d, e) TEN(each, a) TEN(each, b) TEN(each, c) TEN(each, d) TEN(each, e)
#define ALL(each) FIFTY(each, 10, 11, 12, 13, 14) FIFTY(each, 15, 16, 17, 18, 19)
ALL(STAGE)

__attribute__((noinline)) static void exchange(void) {
#pragma omp target map(tofrom : halo)
  halo[0] += 1;
}

int main(void) {
#pragma omp target data map(tofrom : field)
  for (int step = 0; step < 40; step++) {
    omp_control_tool(BEGIN_RANGE, 0, "step");
    ALL(CALL)
    exchange();
    omp_control_tool(END_RANGE, 0, 0);
  }
}
