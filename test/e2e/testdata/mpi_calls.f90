! The last rank sleeps before each of five reductions.
program calls
  implicit none
  include 'mpif.h'
  interface
    subroutine usleep(microseconds) bind(c)
      integer, value :: microseconds
    end subroutine
  end interface
  integer :: rank, error, step
  real(8) :: own, total
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  own = 0
  do step = 1, 5
    !$omp target map(tofrom: own)
    own = own + 1
    !$omp end target
    if (rank == 1) call usleep(50000)
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error) ! reduce
  end do
  print '(a, i0)', 'total ', int(total)
  call MPI_Finalize(error)
end program
