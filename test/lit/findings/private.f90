! flang maps a kernel's private arrays. The program has no pieces that it could gather.
! The host plugin lacks the functions that flang calls, and the kernel's result does not matter here.
! RUN: echo 'int __kmpc_target_init(void) { return -1; } void __kmpc_target_deinit(void) {}' > %t.c
! RUN: echo 'void __kmpc_parallel_60(void) {} void __kmpc_distribute_for_static_loop_4u(void) {}' >> %t.c
! RUN: clang-22 -c -fPIC %t.c -o %t.o
! RUN: flang-22 -g -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -Xoffload-linker %t.o -o %t
! RUN: rm -rf %t.trace && omptel run -q -o %t.trace %t
! RUN: %dump | grep -c 'copy to device.*bytes=24 ' | grep -x 180
! RUN: %report -f json | findings | not grep small_transfers
program private
  real(8) :: density(5000), left(3), right(3), flux(3)
  density = 1
  !$omp target data map(tofrom: density)
  do n = 1, 60
    !$omp target teams distribute parallel do private(left, right, flux)
    do j = 1, size(density)
      left(1) = density(j)
      right(1) = 2 * left(1)
      flux(1) = right(1) - left(1)
      density(j) = flux(1)
    end do
  end do
  !$omp end target data
end program
