// A call through a pointer, for which the runtime builds a table when it loads the image.
int next(int x) { return x + 1; }
#pragma omp declare target indirect to(next)

int main(void) {
  int (*function)(int) = next, x = 1;
#pragma omp target map(tofrom: x)
  x = function(x);
}
