! Descriptors raise nothing, and the remedies are Fortran's.
! DEFINE: %{flang} = %flang -g -O1 -o %t
! RUN: %{flang} %s && rm -rf %t.trace && omptel run -q --check -o %t.trace %t | FileCheck %s --check-prefix=WRONG
! RUN: mistakes %t.trace | FileCheck %s --implicit-check-not=line= --implicit-check-not=warning
! RUN: mistakes %t.trace %s > %t.fixed.f90 && %{flang} %t.fixed.f90 && rm -rf %t.trace
! RUN: omptel run -q --check -o %t.trace %t | FileCheck %s --check-prefix=RIGHT
! RUN: mistakes %t.trace | diff - <(echo end)
! WRONG: 3 2 0 0
! RIGHT: 3 2 5 7
program mistakes
  type state
    integer, allocatable :: t(:), q(:)
  end type
  type(state) :: s
  integer, allocatable :: u(:), v(:), w(:)
  integer :: seen, i
  allocate(u(100), v(200), w(50), s%t(10), source=0)
  !$omp target enter data map(to: u, v)
  !$omp target enter data map(to: s%t)
  allocate(s%q(20), source=0)
  do i = 1, 2
    call bump(u)
    call bump(v)
    !$omp target map(tofrom: s%t)
    s%t(1) = s%t(1) + 1
    !$omp end target
  end do
  call bump(u)
  !$omp target exit data map(from: s%t)
  !$omp target update from(u, v)

  v(9) = 5
  ! FIX stale_device_data v
  ! CHECK: stale_device_data line=[[@LINE+1]] count=1 bytes=1 v: {{.*}} !$omp target update to(v)
  !$omp target map(from: seen)
  seen = v(9)
  !$omp end target
  !$omp target exit data map(delete: u, v)

  !$omp target enter data map(to: w)
  w(2) = 7
  ! FIX lost_host_write w
  ! CHECK: lost_host_write line=[[@LINE+1]] count=1 bytes=1 w:
  !$omp target exit data map(from: w)
  print '(4i2)', u(1), s%t(1), seen, w(2)
contains
  subroutine bump(x)
    integer :: x(:)
    !$omp target data map(tofrom: x)
    !$omp target
    x(1) = x(1) + 1
    !$omp end target
    !$omp end target data
  end subroutine
end program
