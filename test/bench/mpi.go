package main

import (
	"fmt"
	"slices"
	"strings"
)

// oneNode keeps MPICH off the network.
var oneNode = []string{"UCX_TLS=self,sm"}

// mpiFlags are the compiler's for MPICH.
func (b *bench) mpiFlags() []string {
	return slices.DeleteFunc(strings.Fields(b.run(tool{}, "mpicc.mpich", "-show").stdout), func(flag string) bool {
		return !strings.HasPrefix(flag, "-I") && !strings.HasPrefix(flag, "-l")
	})
}

// mpi measures what omptel run adds to a call of MPI.
func (b *bench) mpi() {
	program := b.build("mpi", append([]string{"test/bench/testdata/mpi.c"}, b.mpiFlags()...)...)
	added := func(flags ...string) (call, poll spread) {
		omptel := b.current.run(flags...)
		omptel.variables = oneNode
		var calls, polls []float64
		for line := range strings.Lines(b.traced(omptel, program, fmt.Sprint(5*b.rounds)).stdout) {
			var call, poll float64
			must(fmt.Sscan(line, &call, &poll))
			calls, polls = append(calls, call), append(polls, poll)
		}
		return spreadOf(calls), spreadOf(polls)
	}
	call, poll := added("--mpi")
	b.atMost("Added to a call of MPI by `--mpi`", "%.0f ns", call, 100)
	b.atMost("The same to a poll", "%.0f ns", poll, 100)
	call, _ = added()
	b.atMost("The same to a call without `--mpi`, which is noise", "%.0f ns", call, 5)
}
