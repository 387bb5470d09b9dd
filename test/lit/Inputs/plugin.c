// An offload library, built under several names.
int NAME(int x) {
#pragma omp target map(tofrom: x)
  x++;
  return x;
}
