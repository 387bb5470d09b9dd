      SUBROUTINE STEP(U, N)
C     a comment, that's all
c$omp target parallel do
c$omp+ map(tofrom: u) if(n .gt. 1)
      DO 10 I = 1,
* between
     1 N
      DO 10 J = 1, N
      U(I) = U(I) + 1                                                   00000090
   10 CONTINUE
*$OMP0TARGET DEVICE(1)
      CALL CO PY(U, 'A b
     &c', N) ! done
     0X = 1
!$omp end target
c$    CALL ONLY(U)
	Y = 2                                                                  &
     &  + 3
     !  + 4
      END
