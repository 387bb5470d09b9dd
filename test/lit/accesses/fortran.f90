! Descriptors are the compiler's, and arrays that no clause names get their names from the debug information.
! RUN: mkdir -p %t.d && %flang -g -fopenmp-version=52 -module-dir %t.d %s -o %t && %observe %t && marked %t.trace %s
module fields
  implicit none
  real(8), allocatable :: u(:), v(:)
contains
  subroutine step(a, b)
    real(8), intent(inout) :: a(:), b(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      b(i) = a(i) + 1
    end do
  end subroutine

  subroutine enter(a)
    real(8), intent(in) :: a(:)
    !$omp target enter data map(to: a)
  end subroutine
end module

program main
  use fields
  implicit none
  integer :: run(50, 3), i
  real(8), allocatable :: w(:)
  allocate(u(100), v(100), w(100))
  u = 1
  v = 0
  w = 0
  call enter(u)
  !$omp target enter data map(alloc: v)
  call step(u, v)
  print *, v(7) ! WRONG stale_host_data v written=-22
  !$omp target update from(v)
  call step(v, u)
  !$omp target exit data map(from: u) map(delete: v)
  print *, sum(u), sum(v)
  run = 100
  !$omp target map(from: run)
  do i = 1, 50
    run(i, 2) = run(i, 1) ! WRONG unset_device_data run written=-3 directive=-2
  end do
  !$omp end target
  !$omp target enter data map(to: w)
  deallocate(w) ! WRONG freed_while_mapped w directive=-1
end program
