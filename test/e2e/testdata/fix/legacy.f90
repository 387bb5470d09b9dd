! Swapped pointers, a common block under another name, and an assignment that allocates. MODE 1 takes the rare paths.
! ADDS associate (u_data => u)
! ADDS !$omp target update from(field)
! SAYS grown: left as it is, because legacy.f90:43 may free it or move it
subroutine dump()
  integer(8) :: q(256)
  common /shared/ q
  print *, q(3)
end subroutine

subroutine add(a, b, n)
  integer :: n, i
  integer(8) :: a(n), b(n)
  !$omp target map(tofrom: a) map(to: b)
  do i = 1, n
    a(i) = b(i) + i
  end do
  !$omp end target
end subroutine

program legacy
  integer(8), pointer :: u(:), v(:), old(:)
  integer(8), allocatable :: grown(:)
  integer(8) :: field(256), ones(256)
  common /shared/ field
  integer :: given(3), t
  character(16) :: text
  do t = 1, 3
    call get_command_argument(t, text)
    read (text, *) given(t)
  end do
  allocate(u(given(1)), v(given(1)), grown(256))
  u = 1; v = 0; field = 0; grown = 0; ones = 1
  do t = 1, given(2)
    call add(v, u, given(1))
    old => u; u => v; v => old
  end do
  do t = 1, given(2)
    ones(t) = t
    call add(field, ones, 256)
    select case (given(3)); case (1); call dump(); end select
    call add(grown, ones, 256)
    if (given(3) == 1) grown = [grown, grown]
  end do
  do t = 1, given(2)
    call add(u, v, given(1))
    call add(u, v, given(1))
    if (given(3) == 1) call add(u(1::2), v, given(1) / 2)
  end do
  print *, sum(u), sum(v), sum(field), sum(grown)
end program
