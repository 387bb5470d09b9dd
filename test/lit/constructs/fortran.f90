! RUN: mkdir -p %t.mod
! RUN: for level in -O0 -O2; do \
! RUN:   %flang -g $level -J%t.mod %s -o %t && \
! RUN:   %trace %t && %dump | FileCheck %s || exit 1; done
module numerics
contains
  subroutine double(a)
    real(8) :: a(16)
    integer :: i
    !$omp target map(tofrom: a)
    do i = 1, 16
      a(i) = 2 * a(i)
    end do
    !$omp end target
  end subroutine
end module

program plate
  use numerics
  real(8) :: a(16)
  a = 1
  ! CHECK: enter data {{.*}} fortran.f90:[[#DATA:@LINE+2]] [device=0 thread=0] #[[#ENTER:]]
  ! CHECK: copy to device [device=0 bytes=128
  !$omp target data map(tofrom: a)
  ! CHECK: target numerics::double fortran.f90:10
  ! CHECK: kernel numerics::double
  call double(a)
  ! CHECK: exit data {{.*}} fortran.f90:[[#DATA]] [device=0 thread=0 closes=#[[#ENTER]]]
  !$omp end target data
  if (sum(a) /= 32) stop 1
end program
