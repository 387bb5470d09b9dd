! REQUIRES: nvtx
! RUN: %flang -g %s -o %t \
! RUN:   -L%nvtx/lib -lnvtx3interop -Wl,-rpath,%nvtx/lib
! RUN: rm -rf %t.trace && omptel run -q --ranges -o %t.trace -- %t && %dump | FileCheck %s
! CHECK:      {{^}}  convect [range=convect
! CHECK-NEXT: {{^}}    target {{.*}} range=convect
program model
  use iso_c_binding
  interface
    subroutine push(name) bind(C, name="nvtxRangePushA")
      import :: c_char
      character(kind=c_char) :: name(*)
    end subroutine
    subroutine pop() bind(C, name="nvtxRangePop")
    end subroutine
  end interface
  character(len=16) :: padded = "convect"
  integer :: x = 0
  call push(padded // c_null_char)
  !$omp target map(tofrom: x)
  x = x + 1
  !$omp end target
  call pop()
end program
