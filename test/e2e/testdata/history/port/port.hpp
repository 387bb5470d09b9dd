// The portability layer. No commit touches it, so no verdict may blame it.
#pragma once

extern "C" void *omp_get_mapped_ptr(const void *, int);

inline double *on_device(double *array) { return static_cast<double *>(omp_get_mapped_ptr(array, 0)); }

template <class Body> void forall(int n, Body body) {
#pragma omp target teams distribute parallel for firstprivate(body)
  for (int i = 0; i < n; i++) body(i);
}

inline void download(double *array, int n) {
#pragma omp target update from(array[0:n])
}
