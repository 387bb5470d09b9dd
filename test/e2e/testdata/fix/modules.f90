! A private module array, dummy arguments and a pointer. MODE 1 takes the paths that omptel does not see.
! ADDS !$omp target enter data map(to: hidden)
! ADDS !$omp target data map(tofrom: u) map(to: w)
! ADDS !$omp target update from(u)
module solver
  implicit none
  private
  public :: set_up, advance, finish
  integer(8), allocatable :: hidden(:)
contains
  subroutine set_up(n)
    integer :: n
    allocate(hidden(n))
    hidden = 1
  end subroutine
  subroutine advance()
    integer :: i
    !$omp target map(tofrom: hidden)
    do i = 1, size(hidden)
      hidden(i) = hidden(i) + i
    end do
    !$omp end target
  end subroutine
  subroutine finish()
    print *, sum(hidden)
    deallocate(hidden)
  end subroutine
end module

program modules
  use solver
  implicit none
  integer(8), allocatable, target :: u(:)
  integer(8), allocatable :: w(:)
  integer(8), pointer :: probe
  integer :: n, steps, mode, t
  n = argument(1)
  steps = argument(2)
  mode = argument(3)
  allocate(u(n), w(n))
  u = 2
  w = 3
  probe => u(4)
  call set_up(n)
  do t = 1, steps
    call advance()
    call add(u, w, n)
    if (mode == 1) print *, probe
  end do
  print *, sum(u)
  call finish()
contains
  integer function argument(number)
    integer :: number
    character(16) :: text
    call get_command_argument(number, text)
    read (text, *) argument
  end function
  subroutine add(a, b, length)
    integer :: length, i
    integer(8) :: a(length), b(length)
    !$omp target teams distribute parallel do
    do i = 1, length
      a(i) = a(i) + b(i)
    end do
  end subroutine
end program
