! flang puts the file before the name, and names only the descriptor of an array.
! RUN: %flang -g -O2 %s -o %t
! RUN: rm -rf %t.trace && omptel run -q --names -o %t.trace %t && %dump | FileCheck %s --implicit-check-not='variable={{[^ ]*}}f90'
program names
  type state
    real(8), allocatable :: t(:), q(:)
  end type
  type(state) :: s
  real(8) :: field(100)
  real(8), allocatable :: tend(:)
  allocate(s%t(200), s%q(300), tend(400))
  ! CHECK: stacktrace="main names.f90:[[@LINE+3]]"
  ! CHECK: alloc {{.*}}bytes=1600 variable=s%t]
  ! CHECK: alloc {{.*}}bytes=2400 variable=s%q]
  !$omp target enter data map(to: s%t, s%q)
  ! CHECK-DAG: alloc {{.*}}bytes=800 variable=field]
  ! CHECK-DAG: alloc {{.*}}bytes=3200 variable=tend]
  !$omp target map(from: field, tend)
  field(1) = 1
  tend(1) = 1
  !$omp end target
  ! CHECK: copy from device {{.*}}bytes=2400 {{.*}}variable=s%q]
  !$omp target update from(s%q)
end program
