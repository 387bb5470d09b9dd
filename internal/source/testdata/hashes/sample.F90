subroutine Step(u, n)
#ifdef GPU
  !$OMP TARGET TEAMS DISTRIBUTE & ! it's continued
  !$omp& map(tofrom: u) if(target: n > 10) &
  !$omp device(mod(n, 2))
#endif
  Outer: DO i = 1, &
  ! a comment between
      & n
    do j = 1, f(1, 2); u(i) = 1.5D-3 * u(j) ** 2; enddo
    if (i .GT. 1.and.Größe /= 2_8) print *, 'It''s ! A; b & c', "x ""Y"""
  end do Outer
  !$ call only_with_openmp(u)
  !dir$ unroll
  !$omp target
  block
    u(1) = 0
  end block
  !$omp target if(parallel: n > 1)
  u(2) = 1;; u(3) = 2
  call lo&
    &ng('one &
    &Two !', 'three &
    four')
  !$omp end target
  !$omp target update from(u)
  CALL Copy(u, &
    n) ! done
  x = 'never closed
  y = 1; &
  z = 2
end subroutine
