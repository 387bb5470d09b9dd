// Only the kernel in main can run on a device, and only if there is an argument.
int omp_get_initial_device(void);
int in_library(int launch);
int total;

static void never(int x) {
#pragma omp target if (0) map(total)
  total /= x;
}

static void too_small(int n) {
#pragma omp target if (target : n > 1000) map(total)
  total += n;
}

static void on_host(int x) {
#pragma omp target device(omp_get_initial_device()) map(total)
  total += x;
}

int main(int argc, char **argv) {
  (void)argv;
  never(argc), too_small(argc), on_host(argc), in_library(argc > 1);
  if (argc > 1) {
#pragma omp target map(total)
    total++;
  }
}
