! libomptel-flang.a gives each construct's result, traced or not. The loops add up 1 to 40, which is 820.
! RUN: for level in -O0 -O1 -O2; do \
! RUN:   %flang -fopenmp-version=52 -g $level %s -o %t && timeout 60 %t | FileCheck %s || exit 1; done
! RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t | FileCheck %s
! RUN: not --crash %t teams 2>&1 | FileCheck %s --check-prefix=TEAMS
program constructs
  use omp_lib
  implicit none
  integer :: a(40), grid(40, 4), bins(4), i, j, n, total, most, bits
  integer(8) :: wide
  logical :: all_small, on_host
  n = 40

  a = 0
  !$omp target teams distribute parallel do simd num_teams(4) thread_limit(8) schedule(static, 3)
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$omp target parallel do
  do wide = 1, n
    a(wide) = a(wide) + 1
  end do
  !$omp target teams distribute
  do wide = 1, n
    a(wide) = a(wide) + 1
  end do
  !$omp target teams loop
  do wide = 1, n
    a(wide) = a(wide) + 1
  end do
  !$omp target teams distribute parallel do
  do i = n, 1
    a(i) = 0
  end do
  ! CHECK: loops 940
  print *, 'loops', sum(a)

  grid = 0
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 4
    do i = n, 1, -13
      grid(i, j) = i
    end do
  end do
  ! CHECK: collapse 328
  print *, 'collapse', sum(grid) ! 4 * (40 + 27 + 14 + 1)

  total = 5
  most = 0
  bits = 256
  bins = 1
  all_small = .true.
  !$omp target teams distribute parallel do reduction(+: total, bins) reduction(max: most) reduction(ior: bits) &
  !$omp reduction(.and.: all_small)
  do i = 1, n
    total = total + i
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
    most = max(most, i)
    bits = ior(bits, i)
    all_small = all_small .and. i < 30
  end do
  ! CHECK: reductions 825 11 11 11 11 40 319 F
  print *, 'reductions', total, bins, most, bits, all_small

  total = 0
  !$omp target teams distribute reduction(+: total)
  do j = 1, 4
    !$omp parallel do reduction(+: total)
    do i = 1, n
      total = total + i * j
    end do
  end do
  ! CHECK: inner 8200
  print *, 'inner', total

  total = 0
  !$omp target map(total) map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp parallel num_threads(4) private(i)
  do i = 1 + omp_get_thread_num(), n, omp_get_num_threads()
    !$omp atomic
    total = total + i
  end do
  !$omp barrier
  !$omp single
  !$omp critical
  total = total + 1
  !$omp end critical
  !$omp end single
  !$omp end parallel
  !$omp end target
  ! CHECK: synchronization 821 F
  print *, 'synchronization', total, on_host

  ! The launching thread's team must not take part in the kernel's reduction: its fourth thread never comes.
  bins = 0
  !$omp parallel do num_threads(4) private(total)
  do j = 1, 3
    total = j
    !$omp target teams distribute reduction(+: total)
    do i = 1, n
      total = total + i
    end do
    bins(j) = total
  end do
  ! CHECK: threads 821 822 823 0
  print *, 'threads', bins

  total = 0
  !$omp target teams distribute reduction(+: total) nowait
  do i = 1, n
    total = total + i
  end do
  !$omp taskwait
  ! CHECK: nowait 820
  print *, 'nowait', total

  ! TEAMS: omptel: libomptel-flang.a cannot run a target region inside a teams region of the host
  if (command_argument_count() > 0) then
    !$omp teams num_teams(2)
    call launch()
    !$omp end teams
  end if
contains
  subroutine launch()
    !$omp parallel num_threads(1)
    !$omp target
    !$omp end target
    !$omp end parallel
  end subroutine
end program
