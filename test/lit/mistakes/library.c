// The declare target variables of a library that is opened later are checked too.
// RUN: %clang -g -DLIBRARY -shared -fPIC %s -o %t.so && clang-22 %s -o %t && rm -rf %t.trace
// RUN: omptel run -q --check -o %t.trace %t %t.so && mistakes %t.trace | FileCheck %s --implicit-check-not=line=
#ifdef LIBRARY
#pragma omp declare target
int input[2] = {1, 1}, same[2] = {3, 4}, result[2];
#pragma omp end declare target

void work(void) {
  input[1] = 2;
  // CHECK: ignored_map line=[[@LINE+1]] count=1 bytes=8 result: This map copied nothing back
#pragma omp target data map(from : result)
  // CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 input: {{.*}}in its byte 4.
#pragma omp target map(to : input, same)
  result[0] = input[1] + same[0];
}
#else
#include <dlfcn.h>

int main(int count, char **arguments) {
  void *library = dlopen(arguments[count - 1], RTLD_NOW);
  ((void (*)(void))dlsym(library, "work"))();
  return dlclose(library);
}
#endif
