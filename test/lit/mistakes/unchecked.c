// What cannot be checked is said, and memory that is gone is not touched.
// RUN: %clang -g %s -o %t && rm -rf %t.trace && omptel run -q --check -o %t.trace %t
// RUN: mistakes %t.trace | FileCheck %s --check-prefix=GONE --implicit-check-not=line=
// GONE: --check left out 1 comparison: the host's memory could not be read
// RUN: %trace OMPTEL_CHECK=1 %t && mistakes %t.trace | FileCheck %s --check-prefix=SHIM
// SHIM: no mapping was checked: OMPTEL_CHECK needs libomptel-names.so
// RUN: rm -rf %t.trace && env OMPTEL_EMI=0 omptel run -q --check -o %t.trace %t && mistakes %t.trace | FileCheck %s --check-prefix=EMI
// EMI: no mapping was checked: {{.*}}OMPTEL_EMI=0
// RUN: %clang -g %s -DREFUSE -rdynamic -o %t.refused && rm -rf %t.trace && omptel run -q --check -o %t.trace %t.refused
// RUN: mistakes %t.trace | FileCheck %s --check-prefix=REFUSED --implicit-check-not=line=
// REFUSED: the system refuses process_vm_readv
// RUN: %clang -g %s -DSMALL -rdynamic -o %t.small && rm -rf %t.trace && omptel run -q --check -o %t.trace %t.small
// RUN: mistakes %t.trace | FileCheck %s --check-prefix=SMALL --implicit-check-not=line=
// SMALL: --check left out 1 mapping: there was no memory
// RUN: %clang -g %s -DSHARED -o %t.shared && rm -rf %t.trace && omptel run -q --check -o %t.trace %t.shared
// RUN: mistakes %t.trace | diff - <(echo end)
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef REFUSE
long process_vm_readv(void) { return errno = EPERM, -1; }
#endif
#ifdef SMALL
long __sysconf(int name);
long sysconf(int name) { return name == _SC_PHYS_PAGES ? 16 : __sysconf(name); }
#endif
#ifdef SHARED
#pragma omp requires unified_shared_memory
#endif

int main(void) {
  enum { SIZE = 1 << 20 };
  char *p = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp target enter data map(to : p[0:SIZE])
  p[0] = 1;
#ifndef SHARED
  munmap(p, SIZE);
#endif
#pragma omp target
  p[0]++;
#pragma omp target exit data map(delete : p[0:SIZE])
}
