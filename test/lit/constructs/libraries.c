// RUN: %cc -g -shared -fPIC -DNAME=first %inputs/plugin.c -o %t.first.so
// RUN: %cc -g -shared -fPIC -DNAME=other %inputs/plugin.c -o %t.other.so
// RUN: clang-22 -DLINKED %s %t.first.so -o %t && %trace %t && %dump | FileCheck %s --check-prefix=LINKED
// The tool starts inside dlopen, under the loader's lock. The second library
// is likely to get the addresses of the first.
// RUN: clang-22 %s -o %t && %trace %t %t.first.so first %t.other.so other %t.first.so first && %dump | FileCheck %s
// RUN: %dump --events | grep -q by=go
#include <dlfcn.h>

#ifdef LINKED
// LINKED: target first plugin.c:3
int first(int);
int main(void) { return first(1) != 2; }
#else
// CHECK: complete=true lost=0 unmatched=0
// CHECK: target first plugin.c:3
// CHECK: target other plugin.c:3
// CHECK: target first plugin.c:3
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i += 2) {
    void *library = dlopen(argv[i], RTLD_NOW);
    int (*function)(int) = (int (*)(int))dlsym(library, argv[i + 1]);
    if (function(1) != 2) return 1;
    if (i + 2 < argc) dlclose(library);
  }
}
#endif
