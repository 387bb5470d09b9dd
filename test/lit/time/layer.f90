! An optimized Fortran wrapper has no unwind table. The warning says so, and with its remedy the callers are known.
! DEFINE: %{flang} = %flang -cpp -g -O2
! DEFINE: %{run} = %{flang} %t.main.o %t.wrapper.o -Wl,--allow-shlib-undefined -o %t && \
! DEFINE:   rm -rf %t.trace && omptel run --quiet -o %t.trace -- %t && env COLUMNS=200 %report --wrapper bump 2>&1
! RUN: %{flang} -c %s -o %t.main.o
! RUN: %{flang} -c -DWRAPPER %s -o %t.wrapper.o && %{run} | FileCheck %s --check-prefix=CUT
! CUT: without an unwind table; {{.*}} -Xflang -mllvm -Xflang -disable-nounwind-inference
! RUN: %{flang} -c -DWRAPPER %s -o %t.wrapper.o -Xflang -mllvm -Xflang -disable-nounwind-inference
! RUN: %{run} | FileCheck %s --implicit-check-not=warning
#ifdef WRAPPER
subroutine bump(a)
  integer :: a(4)
  !$omp target
  a(1) = a(1) + 1
  !$omp end target
end subroutine
#else

subroutine step(a)
  integer :: a(4)
  ! This is a tail call.
  ! CHECK-DAG: step layer.f90:[[#@LINE+1]] target 1
  call bump(a)
end subroutine

program layer
  integer :: a(4)
  a = 0
  ! CHECK-DAG: layer.f90:[[#@LINE+1]] target 1
  call bump(a)
  !dir$ noinline
  call step(a)
  print *, a(1)
end program
#endif
