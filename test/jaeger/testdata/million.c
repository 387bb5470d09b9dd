// A million regions, of which one sleeps for two seconds.
#include <unistd.h>

int main(void) {
  double a[16] = {0};
  for (int i = 0; i < 1000000; i++) {
#pragma omp target map(tofrom: a)
    a[0] += i == 654321 ? sleep(2) : 1;
  }
}
