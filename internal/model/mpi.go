package model

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"omptel/internal/source"
)

// MPIUse says what a call of MPI does. tool/mpi_shim.h has the same bits.
type MPIUse uint8

// The uses. A call that has partners, and does not block, only begins its part with them.
const (
	MPIBlocks       MPIUse = 1 << iota // it may wait for its own partners
	MPICompletes                       // it may wait for the partners of earlier calls
	MPIPolls                           // it returns at once, and a loop repeats it
	MPIPeeks                           // it waits for a message, and leaves that to a later call
	MPISynchronizes                    // all its ranks leave it at about the same moment
)

// MPICall is what only the span of an MPI call has. The function's name is its site's Routine.
type MPICall struct {
	Use      MPIUse
	To, From int    // ranks of the whole job, or NoRank
	Group    uint32 // of a collective: the same in all its ranks; 0 if unknown
	// One span stands for all the polls of a loop. Time is that in its Count calls, without the work between them.
	Count uint64
	Time  int64
	// Idle is the part of Time that lies in a gap, in which the process had nothing offloaded.
	Idle int64
}

type mpiPlace struct {
	name  uint32
	stack *Stack
}

type mpiCaller struct {
	key   *Key
	stack *Stack
}

// MPI returns the key of a call of the function that a site names, and its stack from the program's own line outwards.
func (c *Catalog) MPI(name uint32, recorded *Stack) (*Key, *Stack) {
	known, ok := c.mpi[mpiPlace{name, recorded}]
	if !ok {
		if len(c.mpi) >= maxStacks {
			clear(c.mpi)
		}
		function := c.resolve(name).Variable
		site, stack := recorded.callerOf(function)
		site.Routine = function
		if c.wrappers != nil {
			site = c.wrappers.caller(site, stack)
		}
		known = mpiCaller{c.keyAt(c.keysOf(site), MPI), stack}
		c.mpi[mpiPlace{name, recorded}] = known
	}
	return known.key, known.stack
}

var mpiLibrary = regexp.MustCompile(`^libmpi(ch)?(fort|cxx|_cxx|_mpifh|_usempi\w*|(fort)?_(cray|gnu|intel)\w*)?[.-]`)

// callerOf passes over MPI's bindings for other languages, and the tools that stand between them and the program.
func (s *Stack) callerOf(function string) (*source.Site, *Stack) {
	if s == nil {
		return new(source.Site), nil
	}
	const mostBetween = 8
	isFunction := regexp.MustCompile(`(?i)^[po]?` + regexp.QuoteMeta(function) + `(_f|_f08\w*)?_*$`).MatchString
	numbers := s.numbers
	for i, number := range s.numbers[:min(len(s.numbers), mostBetween)] {
		if site := s.resolve(number); isFunction(site.Symbol) || mpiLibrary.MatchString(site.Module) {
			numbers = s.numbers[i+1:]
		}
	}
	if len(numbers) == 0 {
		return new(source.Site), nil
	}
	site := s.resolve(numbers[0])
	for _, reached := range slices.Sorted(maps.Keys(site.TailCalls)) {
		// A function that ends with the call has left no frame.
		if calls := site.TailCalls[reached]; isFunction(reached) && len(calls) > 0 && calls[0] != nil {
			last := new(*calls[0])
			last.Module, last.Built = site.Module, site.Built
			site = last
		}
	}
	site = new(*site)
	// The bindings for C++ are inlined from a header.
	for strings.HasPrefix(site.Function, "MPI::") && len(site.Callers) > 0 {
		site.Frame, site.Callers = site.Callers[0], site.Callers[1:]
	}
	return site, newStack(numbers, s.Cut, s.resolve)
}
