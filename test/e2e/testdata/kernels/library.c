int in_library(int launch) {
#pragma omp target if (launch) map(launch)
  launch++;
  return launch;
}
