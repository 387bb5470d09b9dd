! What flang maps implicitly is named from the debug information. Each array has a size of its own.
! RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
! RUN: for flags in -O0 '-O2 -Xflang -mllvm -Xflang -experimental-debug-variable-locations=false'; do \
! RUN:   %flang -fopenmp-version=52 -g $flags %s -o %t && rm -rf %t.trace && omptel run -q -o %t.trace %t && \
! RUN:   rm %t && %dump | FileCheck %s || exit 1; done
! RUN: %report --by variable | grep -E '^explicit .* kinds implicit.f90:'
module fields
  real(8) :: table(101), original(120)
  real(8), allocatable :: heap(:)
  type point
    real(8) :: x(103)
  end type
end module

subroutine kinds(explicit, assumed, n)
  use fields
  real(8) :: explicit(n), assumed(:), local(106), automatic(n + 3)
  real(8), allocatable :: owned(:)
  real(8), pointer :: aimed(:)
  type(point) :: derived
  allocate(heap(102), owned(108), aimed(109))
  ! CHECK-LABEL: target kinds
  ! CHECK-DAG: alloc {{.*}}bytes=808 variable=table]
  ! CHECK-DAG: alloc {{.*}}bytes=816 variable=heap]
  ! CHECK-DAG: alloc {{.*}}bytes=824 variable=derived]
  ! CHECK-DAG: alloc {{.*}}bytes=832 variable=explicit]
  ! CHECK-DAG: alloc {{.*}}bytes=840 variable=assumed]
  ! CHECK-DAG: alloc {{.*}}bytes=848 variable=local]
  ! CHECK-DAG: alloc {{.*}}bytes=856 variable=automatic]
  ! CHECK-DAG: alloc {{.*}}bytes=48 variable=owned]
  ! CHECK-DAG: alloc {{.*}}bytes=864 variable=owned]
  ! CHECK-DAG: alloc {{.*}}bytes=872 variable=aimed]
  ! CHECK-DAG: copy from device {{.*}}bytes=832 {{.*}}variable=explicit]
  !$omp target teams distribute parallel do
  do i = 1, 100
    explicit(i) = table(i) + heap(i) + derived%x(i) + assumed(i) + local(i) + automatic(i) + owned(i) + aimed(i)
  end do
end subroutine

subroutine deferred(first, second, n)
  real(8) :: first(n), second(n + 1), section(50)
  ! CHECK-LABEL: target deferred
  ! CHECK-DAG: alloc {{.*}}bytes=32 variable=section(2:5)]
  ! CHECK-DAG: alloc {{.*}}bytes=832 variable=first]
  ! CHECK-DAG: alloc {{.*}}bytes=840 variable=second]
  !$omp target parallel do map(to: section(2:5)) nowait
  do i = 2, 5
    first(i) = second(i) + section(i)
  end do
  !$omp taskwait
end subroutine

! The debug information lacks the variable of dead code, so there is no telling which of the two is the other.
subroutine doubtful(first, second, n)
  real(8) :: first(n), second(n + 1)
  ! CHECK-LABEL: target doubtful
  ! CHECK-DAG: alloc {{.*}}bytes=832]
  ! CHECK-DAG: alloc {{.*}}bytes=840]
  !$omp target
  if (.false.) first(1) = 1
  second(1) = 1
  !$omp end target
end subroutine

! The parameters that are left are those of the clauses, and must not lend their names to the dead code's arrays.
subroutine misleading()
  use fields, renamed => original
  real(8) :: dead(120), also_dead(130), resident(130)
  !$omp target data map(alloc: resident) use_device_addr(resident)
  ! CHECK-LABEL: target misleading
  ! CHECK: alloc {{.*}}bytes=960 variable=renamed]
  ! CHECK: alloc {{.*}}bytes=960]
  !$omp target map(renamed)
  renamed(1) = 1
  if (.false.) dead(1) = 1
  !$omp end target
  ! CHECK-LABEL: target misleading
  ! CHECK: alloc {{.*}}bytes=1040]
  !$omp target has_device_addr(resident)
  resident(1) = 1
  if (.false.) also_dead(1) = 1
  !$omp end target
  !$omp end target data
end subroutine

program implicit
  interface
    subroutine kinds(explicit, assumed, n)
      real(8) :: explicit(n), assumed(:)
    end subroutine
  end interface
  real(8), allocatable :: a(:), b(:)
  n = 104 + command_argument_count()
  allocate(a(n), b(n + 1))
  call kinds(a, b, n)
  call deferred(a, b, n)
  call doubtful(a, b, n)
  call misleading()
end program
