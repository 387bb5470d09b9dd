package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/profile"
)

// place is a line of the user's source, counted as it is without any edit. The path is from the root.
type place struct {
	path string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.path, p.line) }

// stack is the calls in the user's source that led to something, outermost first.
type stack struct {
	places []place
	text   string
}

func (s *stack) innermost() place {
	if len(s.places) == 0 {
		return place{}
	}
	return s.places[len(s.places)-1]
}

// observation is what one run has shown, in all its processes.
type observation struct {
	arrays   map[string]*array
	values   map[place]uint64 // by the host's read: the hash of what it got from kernels
	launched map[place]bool   // the constructs that ran
	files    map[string]bool  // the program's sources
	foreign  map[string]bool  // the files of constructs that are not in the copy
	lacksG   bool             // a construct has no file
	moved    uint64
	mistakes []*profile.Finding
}

// array is one array, with those that take its place in a loop or in another process.
type array struct {
	key   string // is the same with and without edits
	names []string
	bytes uint64
	// isWhole says that constructs map all of its allocation, as far as that is known.
	isWhole, isOnHeap bool

	uses              []*use
	touches           map[touch]bool
	allocated, freed  map[*stack]bool
	slips             []slip
	windows           map[*coverage]uint64 // of each process: after how many constructs it was first mapped
	restoredAt        *stack
	isJudged          bool // it has a mistake that the user passes over
	devices           map[int32]bool
	cost              findings.Cost
	needed, instances uint64
}

// use is what one construct does with an array, as one stack reaches it.
type use struct {
	stack    *stack
	variable string
	isKernel bool
	types    model.MapType
	nowait   bool
	isMember bool // it lies within a structure, and not behind a pointer

	runs, allocations uint64
	frees, copies     bool
	covers            bool // it maps all that any construct does
	writes, readsCopy bool // its kernel writes the array; it reads what the host has sent
	overwrites        bool // its kernel writes all of it, each time

	common  model.Extent // of all its sections
	written uint64
}

// touch is a read or a write by the host.
type touch struct {
	stack          *stack
	writes, mapped bool
}

// slip is an access that got a wrong value.
type slip struct {
	what                      journal.Seen
	onHost, writtenWhileThere bool
	access, writer, directive *stack
}

// coverage says of each line when it last ran, as the number of constructs by then plus 1.
type coverage struct {
	whole map[place]uint64 // the earliest of its instructions; 0 if one never ran
	part  map[place]bool   // any of them ran
}

func newArray() *array {
	return &array{
		touches: map[touch]bool{}, allocated: map[*stack]bool{}, freed: map[*stack]bool{},
		windows: map[*coverage]uint64{}, devices: map[int32]bool{}, instances: 1,
	}
}

func (a *array) moved() uint64 { return a.cost.Copied }

// isSmall is for what has the size of a scalar. Its copies cost too little to be worth an update.
func (a *array) isSmall() bool { return a.bytes <= 64 }

func (a *array) merge(other *array) {
	a.bytes = max(a.bytes, other.bytes)
	a.isWhole = a.isWhole && other.isWhole
	a.restoredAt = cmp.Or(a.restoredAt, other.restoredAt)
	a.isJudged = a.isJudged || other.isJudged
	a.cost.Add(other.cost)
	a.needed += other.needed
	a.instances += other.instances
	a.slips = append(a.slips, other.slips...)
	maps.Copy(a.touches, other.touches)
	maps.Copy(a.allocated, other.allocated)
	maps.Copy(a.freed, other.freed)
	maps.Copy(a.devices, other.devices)
	for process, since := range other.windows {
		a.windows[process] = min(since, cmp.Or(a.windows[process], since))
	}
	for _, u := range other.uses {
		at := slices.IndexFunc(a.uses, func(old *use) bool { return old.stack == u.stack && old.variable == u.variable })
		if at < 0 {
			a.uses = append(a.uses, u)
		} else {
			a.uses[at].merge(u)
		}
	}
}

func (u *use) merge(other *use) {
	u.types |= other.types
	u.runs += other.runs
	u.allocations += other.allocations
	u.frees, u.copies = u.frees || other.frees, u.copies || other.copies
	u.writes, u.readsCopy = u.writes || other.writes, u.readsCopy || other.readsCopy
	u.covers, u.overwrites = u.covers && other.covers, u.overwrites && other.overwrites
}

// byBytes lists the arrays, those that moved most first.
func (o *observation) byBytes() []*array {
	return slices.SortedFunc(maps.Values(o.arrays), func(a, b *array) int {
		return cmp.Or(cmp.Compare(b.moved(), a.moved()), slices.Compare(a.names, b.names), strings.Compare(a.key, b.key))
	})
}
