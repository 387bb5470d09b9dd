! REQUIRES: nvtx
! flang's device code calls two functions that only a GPU's runtime has.
! RUN: echo 'int __kmpc_target_init(void) { return -1; } void __kmpc_target_deinit(void) {}' | clang-22 -c -fPIC -xc - -o %t.o
! RUN: flang-22 -g -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -Xoffload-linker %t.o -o %t \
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
