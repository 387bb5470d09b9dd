! Four sites that each launch a kernel.
module solver
contains
  subroutine step(x)
    integer :: x
    !$omp target &
    !$omp map(tofrom: x)
    x = x + 1
    !$omp end target
  end subroutine
end module

subroutine outside(x)
  integer :: x
  !$omp target map(tofrom: x)
  x = x + 1
  !$omp end target
end subroutine

program kernels
  use solver
  integer :: x
  x = 0
  call step(x)
  call outside(x)
  call inner(x)
  !$omp target map(tofrom: x)
  x = x + 1
  !$omp end target
contains
  subroutine inner(y)
    integer :: y
    !$omp target map(tofrom: y)
    y = y + 1
    !$omp end target
  end subroutine
end program
