! Procedures of Fortran. The arrays have fixed sizes, since each compiler has descriptors of its own.
module fields
  real(8) :: u(100), v(50)
contains
  subroutine step()
    integer :: i
    ! SITE target in fields::step < *: 3 times, kernels 3, to 3/1200, allocs 3, frees 3
    !$omp target map(to: v)
    do i = 1, 50
      u(i) = u(i) + v(i)
    end do
    !$omp end target
  end subroutine
end module

program main
  use fields
  integer :: k
  u = 0
  v = 1
  ! SITE enter_data in main: 1 times, to 1/800, allocs 1
  !$omp target enter data map(to: u)
  do k = 1, 3
    call step()
  end do
  ! SITE exit_data in main: 1 times, from 1/800, frees 1
  !$omp target exit data map(from: u)
  print *, u(1)
end program
