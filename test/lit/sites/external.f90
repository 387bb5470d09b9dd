! An external procedure has its Fortran name, with and without -g. A C function keeps its underscore.
! RUN: printf 'void clear_(int *x) {\n#pragma omp target update to(x[0:1])\n}\n' > %t.c
! RUN: for flags in '-g -O0' '-g -O2' '-O0'; do %clang -c $flags %t.c -o %t.c.o && \
! RUN:   %flang $flags %s %t.c.o -o %t && \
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
