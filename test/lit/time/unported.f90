! A model whose time is in a routine that has not been ported. The report points there, ahead of its small waste.
! RUN: %flang -g -O2 %s -o %t && rm -rf %t.trace
! RUN: env COLUMNS=400 omptel run --names -o %t.trace -- %t 2>&1 | FileCheck %s
! CHECK: 1. The device waited for the host after convect unported.f90:[[#@LINE+5]] and before convect unported.f90:[[#@LINE+7]]: 2 times
! CHECK-NEXT: called from main unported.f90:[[#@LINE+18]].
! CHECK: repeated_alloc
subroutine convect(t)
  real(8) :: t(1000)
  !$omp target update from(t)
  call execute_command_line("sleep 0.3")
  !$omp target update to(t)
end subroutine

program model
  real(8) :: t(1000), flux(1000)
  integer :: n
  t = 1
  !$omp target data map(tofrom: t)
  do n = 1, 2
    !$omp target map(from: flux)
    flux(1) = t(1)
    !$omp end target
    call convect(t)
  end do
  !$omp end target data
end program
