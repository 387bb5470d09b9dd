! flang maps a kernel's private arrays. The program has no pieces that it could gather.
! RUN: %flang -g -O2 %s -o %t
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
