package model

import (
	"cmp"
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
	Caller   *MPICaller
	Use      MPIUse
	To, From int // ranks of the whole job, or NoRank
	// Equal tags have equal numbers here, and other tags mostly not. FromTag is 0 for any tag.
	ToTag, FromTag uint32
	Group          uint32 // of a collective: the same in all its ranks; 0 if unknown
	Request        uint32 // that it has made, or the only one that it has waited for; else 0
	// One span stands for all the polls of a loop. Time is that in its Count calls, without the work between them.
	Count uint64
	Time  int64
	// Idle is the part of Time that lies in a gap, in which the process had nothing offloaded.
	Idle int64
}

// MPICaller is a line that calls MPI, as one stack has reached it. A process's compare as pointers.
type MPICaller struct {
	Key   *Key
	Stack *Stack // from that line outwards
	Index int    // counts from 0 within a process
}

type mpiPlace struct {
	name  uint32
	stack *Stack
}

// MPI returns the caller of the function that a site names. Beyond maxStacks of them, a line's stacks share one.
func (c *Catalog) MPI(name uint32, recorded *Stack) *MPICaller {
	known := c.mpi[mpiPlace{name, recorded}]
	if known != nil {
		return known
	}
	function := c.resolve(name).Variable
	site, stack := recorded.callerOf(function)
	site.Routine = function
	if c.wrappers != nil {
		site = c.wrappers.caller(site, stack)
	}
	key := c.keyAt(c.keysOf(site), MPI)
	ofKey := Entry(&c.firstMPICallers, key.Index)
	if c.mpiCallers >= maxStacks && *ofKey != nil {
		return *ofKey
	}
	known = &MPICaller{key, stack, c.mpiCallers}
	c.mpiCallers++
	c.mpi[mpiPlace{name, recorded}] = known
	*ofKey = cmp.Or(*ofKey, known)
	return known
}

var mpiSymbol = regexp.MustCompile(`(?i)^[po]?(mpi_\w+?)(_f|_f08\w*)?_*$`)

var mpiLibrary = regexp.MustCompile(`^libmpi(ch)?(fort|cxx|_cxx|_mpifh|_usempi\w*|(fort)?_(cray|gnu|intel)\w*)?[.-]`)

// callerOf passes over MPI's bindings for other languages, and the tools that stand between them and the program.
func (s *Stack) callerOf(function string) (*source.Site, *Stack) {
	if s == nil {
		return new(source.Site), nil
	}
	const mostBetween = 8
	isFunction := func(symbol string) bool {
		parts := mpiSymbol.FindStringSubmatch(symbol)
		return parts != nil && strings.EqualFold(parts[1], function)
	}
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
