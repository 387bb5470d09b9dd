package findings

import (
	"hash/maphash"

	"omptel/internal/analysis/hoist"
	"omptel/internal/model"
)

// repeats finds the memory that is allocated and freed again and again.
type repeats struct {
	freed  map[uint64]int64 // when an array was first freed, by its hash, which is a third as large as the array
	seed   maphash.Seed
	names  map[[2]string]uint64
	nameOf []uint64 // by a mapping's Index: the number of its function and name; 0 if not looked up
	arrays map[mappedKey]*mapped

	series     map[seriesKey]*series
	lastSeries []*series // by a mapping's Index; it spares a look-up
	varying    []*series
	lastRegion uint64
	allocs     int // of that region so far
}

// array is what must be the same for an allocation to be a repetition. Arrays
// come and go at one address, so it is also the site, or the function and the name.
type array struct {
	host, bytes, name uint64
	device, site      uint32
}

// series is the blocks that one item of a construct, or one call, allocates one after the other.
type series struct {
	seriesKey
	bytes    uint64
	freed    int64
	byStack  map[*model.Stack]int
	mostSeen int // of changes of size under one stack, which shows a loop
	waste    work
}

type seriesKey struct {
	mapping, device, ordinal int
}

func newRepeats() repeats {
	return repeats{
		freed:  map[uint64]int64{},
		seed:   maphash.MakeSeed(),
		names:  map[[2]string]uint64{},
		arrays: map[mappedKey]*mapped{},
		series: map[seriesKey]*series{},
	}
}

// ordinal numbers the allocations of a region from 0.
func (r *repeats) ordinal(region uint64) int {
	r.allocs++
	if region == 0 || region != r.lastRegion {
		r.lastRegion = region
		r.allocs = 0
	}
	return r.allocs
}

func (r *repeats) nameNumber(m *model.Mapping) uint64 {
	number := model.Entry(&r.nameOf, m.Index)
	if *number == 0 {
		key := [2]string{m.Site.Function, hoist.BaseName(m.Variable)}
		if r.names[key] == 0 {
			r.names[key] = uint64(len(r.names) + 1)
		}
		*number = r.names[key]
	}
	return *number
}

// wasFreed reports whether the block's array had been freed before, and notes that it now has.
func (r *repeats) wasFreed(b *block, now int64) bool {
	note := func(key array) bool {
		hash := maphash.Comparable(r.seed, key)
		first, seen := r.freed[hash]
		if !seen {
			r.freed[hash] = now
		}
		return seen && (b.Host != 0 || first <= b.Start)
	}
	key := array{device: uint32(b.Device), host: b.Host, bytes: b.Bytes, site: uint32(b.OwnKey.SiteIndex + 1)}
	if b.Host == 0 {
		key.name = uint64(b.SiteNumber) // tells apart the calls of one line
	}
	again := note(key)
	if b.Variable != "" && !b.mapType.Has(model.MapPrivate) {
		key.site = 0
		key.name = r.nameNumber(b.OwnMapping)
		again = note(key) || again
	}
	return again
}

func (d *Detector) judgeRepeat(free *model.Span, b *block, life *work) {
	r := &d.repeats
	if len(r.freed) >= maxKeys/2 {
		clear(r.freed)
		d.Forgot = true
	}
	again := r.wasFreed(b, free.Start)
	r.followSeries(free, b, life, again)
	if again {
		d.reportRepeat(free, b, life)
	}
}

func (d *Detector) reportRepeat(free *model.Span, b *block, life *work) {
	cause := Plain
	switch {
	case b.Host == 0:
		cause = ByRoutine
	case b.mapType.Has(model.MapPrivate):
		cause = Private
	case free.Key.SiteIndex != b.Key.SiteIndex && free.Key.Kind == model.ExitData && b.Key.Site.Line > 0:
		cause = Unstructured
	}
	// Keeping the block would spare its copies too, but for those that bring the host's changes.
	if b.Host != 0 && !d.contents.hostChanged(b) {
		life.cost.Add(b.mapping)
	}
	if part := d.report(RepeatedAlloc, life, cause); part != nil && part.Cause == Plain {
		d.noteArray(b, part)
	}
}

// followSeries counts a block as waste if it replaces one of another size.
func (r *repeats) followSeries(free *model.Span, b *block, life *work, again bool) {
	key := seriesKey{b.Mapping.Index, int(b.Device), b.ordinal}
	last := model.Entry(&r.lastSeries, b.Mapping.Index)
	if *last == nil || (*last).seriesKey != key {
		*last = r.series[key]
	}
	s := *last
	if s == nil {
		if len(r.series) < maxKeys {
			r.series[key] = &series{seriesKey: key, bytes: b.Bytes, freed: free.Start}
		}
		return
	}
	if !again && s.bytes != b.Bytes && s.freed <= b.Start && life.selected {
		if s.byStack == nil {
			s.byStack = map[*model.Stack]int{}
			s.waste = life.keep()
			r.varying = append(r.varying, s)
		} else {
			s.waste.add(life)
		}
		s.countChange(b.stack)
	}
	s.bytes = b.Bytes
	s.freed = free.Start
}

// countChange notes a change of size under a stack. The waste is charged to the stack that has the most.
func (s *series) countChange(stack *model.Stack) {
	const mostStacks = 64
	if s.byStack[stack] == 0 && len(s.byStack) >= mostStacks {
		return
	}
	s.byStack[stack]++
	if s.byStack[stack] > s.mostSeen {
		s.mostSeen = s.byStack[stack]
		s.waste.stack = stack
	}
}

// reportVaryingSizes wants many changes under one stack, since a function may map a few different arrays, once each.
func (d *Detector) reportVaryingSizes() {
	const least = 8
	for _, s := range d.repeats.varying {
		if s.mostSeen >= least {
			d.report(RepeatedAlloc, &s.waste, SizeVaries)
		}
	}
}
