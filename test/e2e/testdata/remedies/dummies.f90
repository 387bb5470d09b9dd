! The loop is in a caller, and both its first and its last statement are continued.
module kernels
contains
  subroutine relax(u, k, w)
    real(8) :: u(512), k(512), w(512)
    integer :: i
    !$omp target map(tofrom: u) &
    !$omp& map(to: k) map(alloc: w)
    do i = 1, 512
      w(i) = k(i) * u(i)
      u(i) = u(i) + w(i)
    end do
    !$omp end target
  end subroutine
end module

program dummies
  use kernels
  real(8) :: field(512), rate(512), work(512)
  integer :: t
  field = 1
  rate = 0.125
  steps: do t = 1, &
      20
    call relax(field, rate, work)
  end do &
    steps
  print *, sum(field)
end program
