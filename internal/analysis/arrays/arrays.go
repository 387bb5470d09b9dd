// Package arrays knows a process's arrays by their memory on the host, whatever each construct calls them.
// Stretches that overlap are one array. The observer of --accesses also tells where an allocation begins and ends,
// and which bytes had to be copied. The package imports model and totals.
package arrays

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"sort"
	"strconv"

	"omptel/internal/analysis/totals"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// These bound the memory. Past them, arrays of one origin share a row.
const maxLive, maxAlike, maxNames = 1 << 14, 256, 16

// Array is one array, or once they have ended, all that took its place in a loop.
type Array struct {
	model.Extent
	Key
	Names []string // without their sections, in the order of their first use
	// AllocatedAt is the call that allocated it, where the observer has seen that, and else its first mapping.
	AllocatedAt  *source.Site
	IsAllocation bool
	totals.Work
	NeededH2D, NeededD2H uint64
	Uses                 []*Use   // only in a trace with a check
	IDs                  []string // by which a timeline knows its operations; see Ledger.LatestID

	selected        bool
	id              string
	idHasName       bool
	recentVariables []string // spares addName its work in a loop
}

// Key is equal for an array in each step of a loop, and in each process.
type Key struct {
	origin  string // the stack of its allocation, or its first mapping's site
	ordinal int    // among the live arrays of that origin
	name    string // its first
}

// Ledger follows the arrays of one process. The zero value is ready.
type Ledger struct {
	KeepsUses bool

	latest   *Array   // of the last span, if that was an operation on one
	live     []*Array // by their addresses
	ordinals map[string][]bool
	rows     map[Key]*Array
	ended    []*Array
	declared map[uint64]string // the names of declare target variables, by their addresses
	needs    map[Key]map[Need][2]uint64
}

// Add takes any span. The work of one that is not selected does not count.
func (l *Ledger) Add(s *model.Span, selected bool) {
	l.latest = nil
	switch {
	case s.Kind.IsRegion():
		l.addRegion(s, selected)
	case s.Kind.IsOperation() && s.Counts() && !s.Has(model.Pinned):
		l.addOperation(s, selected)
	case s.Kind == model.ArrayBegan:
		l.addAllocation(s)
	case s.Kind == model.ArrayEnded:
		l.end(s.Extent())
	case s.Kind == model.Checked && (s.Check.Step == journal.CheckFreed || s.Check.Step == journal.CheckReturned):
		l.end(s.Extent())
	case s.Kind == model.Checked && s.Check.Step == journal.CheckDeclared:
		if l.declared == nil {
			l.declared = map[uint64]string{}
		}
		l.declared[s.Host] = s.Variable
	case s.Kind == model.Accessed && s.Bytes > 0 && selected:
		l.addNeed(s)
	}
}

// The observer tells of an allocation just after its first part has been mapped.
func (l *Ledger) addAllocation(s *model.Span) {
	from, to := l.overlapping(s.Extent())
	parts := slices.Clone(l.live[from:to])
	l.live = slices.Delete(l.live, from, to)
	a := l.begin(s.Extent(), s.Stack.Trace(), cmp.Or(s.Stack.Own(), s.Site()))
	a.IsAllocation = true
	l.absorb(a, parts)
}

func (l *Ledger) absorb(a *Array, parts []*Array) {
	for _, part := range parts {
		a.Merge(part)
		a.Uses = append(a.Uses, part.Uses...)
		l.releaseOrdinal(part)
	}
}

func (l *Ledger) addRegion(s *model.Span, selected bool) {
	for _, item := range s.Items {
		a := l.Find(item.Host)
		if item.Extent().Bytes > 0 && s.Kind != model.ExitData { // which may name memory that has ended
			a = l.At(item.Extent(), s.Site())
		}
		if a == nil {
			continue
		}
		a.selected = a.selected || selected
		a.addName(item.Variable)
		if l.KeepsUses {
			a.useIn(s.ID, s.Site(), s.Start).name(s, item)
		}
	}
}

func (l *Ledger) addOperation(s *model.Span, selected bool) {
	memory, isOwn := s.Extent(), s.MapType != 0 || s.Variable != ""
	switch {
	case s.Host == 0 || s.Bytes == 0 || s.Direction == model.DeviceToDevice:
		return
	case s.Region != nil && s.InBlock != nil && s.InBlock.Host != 0 && s.Host-s.InBlock.Host >= s.InBlock.Bytes:
		memory = model.Extent{Start: s.InBlock.Host, Bytes: 1} // it attaches a pointer in that
		if l.Find(memory.Start) == nil {
			return
		}
	case s.Region != nil && s.Region.Items != nil && !isOwn && l.Find(s.Host) == nil:
		return // the runtime has packed a kernel's arguments into a buffer of its own
	case s.Kind == model.Free && l.Find(s.Host) == nil:
		return
	}
	a := l.At(memory, s.Site())
	a.addName(s.Variable)
	l.latest = a
	if selected {
		a.selected = true
		a.Count(s)
	}
	if l.KeepsUses && s.Region != nil && memory == s.Extent() {
		a.useIn(s.Parent, s.Site(), s.RegionStart).do(s)
	}
}

func (l *Ledger) addNeed(s *model.Span) {
	what := s.Access.What
	if what != journal.SeenNeedToDevice && what != journal.SeenNeedToHost {
		return
	}
	a := l.Find(s.Access.First)
	if a == nil { // a declare target variable that no clause names
		a = l.At(s.Extent(), cmp.Or(s.Access.At.Own(), s.Site()))
	}
	a.selected = true
	l.noteNeed(a, s.Access)
	if what == journal.SeenNeedToDevice {
		a.NeededH2D += s.Access.Bytes
	} else {
		a.NeededD2H += s.Access.Bytes
	}
}

func (a *Array) addName(variable string) {
	if len(a.Names) == maxNames || slices.Contains(a.recentVariables, variable) {
		return
	}
	a.recentVariables = append(a.recentVariables[max(0, len(a.recentVariables)-maxNames):], variable)
	for _, part := range source.Variables(variable) {
		a.AddNames(source.WithoutSection(model.WholeVariable(part)))
	}
}

// AddNames adds those that are new, as far as there is room.
func (a *Array) AddNames(names ...string) {
	for _, name := range names {
		if len(a.Names) < maxNames && !slices.Contains(a.Names, name) {
			a.Names = append(a.Names, name)
		}
	}
}

// Merge adds the figures and the names of another.
func (a *Array) Merge(other *Array) {
	a.AddNames(other.Names...)
	a.addIDs(other.IDs...)
	a.Add(&other.Work)
	a.NeededH2D += other.NeededH2D
	a.NeededD2H += other.NeededD2H
	a.selected = a.selected || other.selected
}

// overlapping returns the indices between which the live arrays overlap some memory.
func (l *Ledger) overlapping(memory model.Extent) (from, to int) {
	from = sort.Search(len(l.live), func(i int) bool { return l.live[i].End() > memory.Start })
	to = from
	for to < len(l.live) && l.live[to].Start < memory.End() {
		to++
	}
	return from, to
}

// Find returns the live array that holds an address, or nil.
func (l *Ledger) Find(address uint64) *Array {
	if from, to := l.overlapping(model.Extent{Start: address, Bytes: 1}); from < to {
		return l.live[from]
	}
	return nil
}

// At returns the array of some memory, which a site uses. It makes one, or lets one grow, as need be.
func (l *Ledger) At(memory model.Extent, site *source.Site) *Array {
	from, to := l.overlapping(memory)
	if from == to {
		a := l.begin(memory, site.Label(), site)
		a.addName(l.declared[memory.Start])
		return a
	}
	a := l.live[from]
	if a.IsAllocation || a.Holds(memory) {
		return a
	}
	end := max(memory.End(), l.live[to-1].End())
	l.absorb(a, l.live[from+1:to])
	l.live = slices.Delete(l.live, from+1, to)
	a.Start = min(a.Start, memory.Start)
	a.Bytes = end - a.Start
	return a
}

func (l *Ledger) begin(memory model.Extent, origin string, at *source.Site) *Array {
	if len(l.live) >= maxLive { // as for the parts of mappers
		l.retire(len(l.live)/2, len(l.live))
	}
	if l.ordinals == nil {
		l.ordinals, l.rows = map[string][]bool{}, map[Key]*Array{}
	}
	a := &Array{Extent: memory, Key: Key{origin: origin}, AllocatedAt: at}
	taken := l.ordinals[origin]
	a.ordinal = slices.Index(taken, false)
	if a.ordinal < 0 {
		a.ordinal = min(len(taken), maxAlike)
	}
	*model.Entry(&taken, a.ordinal) = true
	l.ordinals[origin] = taken
	index, _ := l.overlapping(memory)
	l.live = slices.Insert(l.live, index, a)
	return a
}

func (l *Ledger) releaseOrdinal(a *Array) { l.ordinals[a.origin][a.ordinal] = false }

func (l *Ledger) end(memory model.Extent) { l.retire(l.overlapping(memory)) }

// retire moves live arrays into their rows.
func (l *Ledger) retire(from, to int) {
	for _, a := range l.live[from:to] {
		l.releaseOrdinal(a)
		if !a.selected {
			continue
		}
		key := a.Identity()
		if l.rows[key] == nil {
			l.rows[key] = &Array{Key: key, AllocatedAt: a.AllocatedAt, IsAllocation: a.IsAllocation}
			l.ended = append(l.ended, l.rows[key])
		}
		l.rows[key].Merge(a)
		l.rows[key].Bytes = max(l.rows[key].Bytes, a.Bytes)
	}
	l.live = slices.Delete(l.live, from, to)
}

// Identity is the array's Key, with the first name that it has by now.
func (a *Array) Identity() Key {
	key := a.Key
	if len(a.Names) > 0 {
		key.name = a.Names[0]
	}
	return key
}

// LatestID names the array of the span that was added last, or is "". The row that the array
// becomes a part of will have that among its IDs.
func (l *Ledger) LatestID() string {
	a := l.latest
	if a == nil {
		return ""
	}
	if a.id == "" || a.idHasName != (len(a.Names) > 0) {
		hash := fnv.New64a()
		_, _ = fmt.Fprint(hash, a.Identity())
		a.id, a.idHasName = strconv.FormatUint(hash.Sum64(), 36), len(a.Names) > 0
		a.addIDs(a.id)
	}
	return a.id
}

func (a *Array) addIDs(ids ...string) {
	for _, id := range ids {
		if len(a.IDs) < maxAlike && !slices.Contains(a.IDs, id) {
			a.IDs = append(a.IDs, id)
		}
	}
}

// Finish returns the rows, once the process has been read.
func (l *Ledger) Finish() []*Array {
	l.retire(0, len(l.live))
	return l.ended
}
