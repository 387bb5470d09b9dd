! An external procedure has its Fortran name, with and without -g. A C function keeps its underscore.
! RUN: echo 'int __kmpc_target_init(void) { return -1; } void __kmpc_target_deinit(void) {}' | clang-22 -c -fPIC -xc - -o %t.o
! RUN: printf 'void clear_(int *x) {\n#pragma omp target update to(x[0:1])\n}\n' > %t.c
! RUN: for flags in '-g -O0' '-g -O2' '-O0'; do %clang -c $flags %t.c -o %t.c.o && \
! RUN:   flang-22 $flags -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s %t.c.o -Xoffload-linker %t.o -o %t && \
! RUN:   %trace %t && %dump | FileCheck %s || exit 1; done
! RUN: %report --site fill_ | FileCheck %s --check-prefix=OLD
! CHECK: enter data fill {{.*}}
! CHECK: target fill {{.*}}
! CHECK: update clear_ {{.*}}
! OLD: fill {{.*}} target
subroutine fill(a)
  integer :: a(4)
  !$omp target enter data map(to: a)
  !$omp target map(tofrom: a)
  a(1) = 1
  !$omp end target
end subroutine

program outside
  integer :: a(4)
  call fill(a)
  call clear(a)
end program
