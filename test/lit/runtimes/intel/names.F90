! ifx's procedures and variables are the source's, with and without the preprocessor, which shifts the columns.
! DEFINE: %{check} = rm -rf %t.trace && %intel omptel run -q --check -o %t.trace %t && %sites %t.trace | FileCheck %s
! RUN: rm -rf %t.dir && mkdir -p %t.dir/src && cd %t.dir && cp %s src && cp %s src/names.f90
! RUN: %ifx -g -O0 src/names.f90 -o %t && %{check}
! RUN: %ifx -g -O2 src/names.F90 -o %t && %{check} && %intel %count %t %t.trace
! RUN: mistakes %t.trace | FileCheck %s --check-prefix=WRONG --implicit-check-not=line= --implicit-check-not=warning
! RUN: %ifx -O2 %s -o %t && rm -rf %t.trace && %intel omptel run -q -o %t.trace %t
! RUN: %sites %t.trace | FileCheck %s --check-prefix=BARE
! Each kernel is found in the program's table, so the gate knows one that has gone to the host.
! RUN: %ifx -g -O2 src/names.F90 -o %t && %{check} && omptel baseline %t.trace -o %t.json
! RUN: sed -i 's/target map(kept)$/& if(command_argument_count() > 0)/' src/names.F90 && %ifx -g -O2 src/names.F90 -o %t
! RUN: rm -rf %t.trace && %intel omptel run -q -o %t.trace %t && not omptel diff %t.json %t.trace | FileCheck %s --check-prefix=HOST
! HOST: fields::parts::local
! HOST-NEXT: this kernel is still in the program, but no longer runs on a device
module Fields
  type grid
    real(8), allocatable :: v(:)
    real(8) :: w(20)
  end type
  real(8), allocatable :: u(:)
  real(8) :: my_data(10)
  interface
    module subroutine separate
    end subroutine
  end interface
contains
  subroutine step(x)
    real(8) :: x(:)
    ! CHECK: target fields::step names.{{.}}90:[[@LINE+3]] "{{.*}} < main names.{{.}}90:[[#STEP:]]"
    ! CHECK-NEXT: alloc 1600 x{{$}}
    ! BARE: target fields::step line [[@LINE+1]]
    !$omp target map(x)
    x(1) = 1
    !$omp end target
    call inner
  contains
    subroutine inner
      ! CHECK: target fields::step::inner {{.*}}:[[@LINE+4]] "{{.*}} < fields::step {{.*}}:[[@LINE-3]] < main {{.*}}:[[#STEP]]"
      ! CHECK-NEXT: alloc 80 my_data{{$}}
      ! BARE: target fields::step::inner line [[@LINE+2]]
      ! BARE-NEXT: alloc 80 fields::my_data{{$}}
      !$omp target
      my_data(1) = 1
      !$omp end target
    end subroutine
  end subroutine
end module

submodule (fields) parts
contains
  module subroutine separate
    call local
  end subroutine
  subroutine local
    real(8), save :: kept(6)
    ! CHECK: target fields::parts::local {{.*}}:[[@LINE+3]] "{{.*}} < fields::separate {{.*}}:[[@LINE-4]] < main
    ! CHECK-NEXT: alloc 48 kept{{$}}
    ! BARE: target fields::parts::local line [[@LINE+1]]
    !$omp target map(kept)
    kept(1) = 1
    !$omp end target
  end subroutine
end submodule

subroutine Outside(q)
  real(8) :: q(30), shared(4)
  common /block/ shared
  ! CHECK: enter data outside {{.*}}:[[@LINE+2]]
  ! CHECK-NEXT: alloc 240 q{{$}}
  !$omp target data map(q)
  call within
  !$omp end target data
contains
  subroutine within
    ! CHECK: target outside::within {{.*}}:[[@LINE+3]] "{{[^<]*}} < outside {{[^<]*}}:[[@LINE-4]] < main {{[^<]*}}"
    ! CHECK-NEXT: alloc 32 shared{{$}}
    ! BARE: target outside::within line [[@LINE+1]]
    !$omp target map(shared)
    shared(1) = 2
    !$omp end target
  end subroutine
end subroutine

program heat
  use fields
  real(8), allocatable :: w(:)
  real(8) :: q(30)
  type(grid) :: g, list(2)
  allocate(u(1000), w(200), g%v(300), list(2)%v(310), source=0d0)
  call step(w)
  call separate
  call outside(q)
  ! CHECK: enter data main {{.*}}:[[@LINE+6]] "main {{[^<]*}}"
  ! CHECK-DAG: copy to device 8000 u{{$}}
  ! CHECK-DAG: copy to device 1600 w{{$}}
  ! CHECK-DAG: copy to device 2400 g%v{{$}}
  ! CHECK-DAG: copy to device 160 g%w{{$}}
  ! CHECK-DAG: copy to device 2480 list(2)%v{{$}}
        !$omp target enter data map(to: u, w, g%v, g%w, &
        !$omp& list(2) % v)
  ! CHECK: update main {{.*}}:[[@LINE+2]]
  ! CHECK-NEXT: copy from device 16 g%v{{$}}
  !$omp target update from(g%v(2:3))
  u(9) = 5
  call own
  !$omp target exit data map(delete: u, w, g%v, g%w, list(2)%v)
contains
  subroutine own
    ! CHECK: target own {{.*}}:[[@LINE+3]] "{{.*}} < main {{.*}}:[[@LINE-4]]"
    ! BARE: target own line [[@LINE+2]]
    ! WRONG: stale_device_data line=[[@LINE+1]] count=1 {{.*}} u: {{.*}} !$omp target update to(u)
    !$omp target
    u(1) = u(9)
    !$omp end target
  end subroutine
end program
