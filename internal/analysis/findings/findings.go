// Package findings detects wasted copies and allocations in one process's
// spans. docs/findings.md defines each kind. It imports the stages up to trace.
package findings

import (
	"slices"

	"omptel/correlate"
	"omptel/internal/pipeline"
)

// Kind names a kind of waste.
type Kind uint8

// The kinds.
const (
	RepeatedAlloc Kind = iota
	UnusedAlloc
	UnusedTransfer
	Leak
	SmallTransfers
	DuplicateTransfer
	RoundTrip
	NoOffload // of a whole run, so the report adds it
	kinds
)

func (k Kind) String() string {
	return [...]string{
		"repeated_alloc", "unused_alloc", "unused_transfer", "leak", "small_transfers",
		"duplicate_transfer", "round_trip", "no_offload",
	}[k]
}

const (
	// minorBytes covers a reduction's scalar, a pointer attachment and a small descriptor.
	minorBytes   = 64
	maxVariables = 6
	maxKeys      = 1 << 18 // in each table; a full one starts afresh
)

// Finding is one kind of waste at one site.
type Finding struct {
	Kind      Kind
	Place     *pipeline.Place
	Minor     bool // it concerns only a few bytes at a time
	Count     uint64
	Bytes     uint64
	Time      int64
	Variables []uint32
}

// work is an operation, or the life of a block, that may turn out to be waste.
type work struct {
	place    *pipeline.Place
	variable uint32
	selected bool
	bytes    uint64
	time     int64
}

// Detector finds the waste of one process.
type Detector struct {
	process *pipeline.Process
	sites   []*site // by the place's index
	found   []*Finding
	devices []device

	freed  map[mapping]int64 // when it was last freed
	copies map[uint64]hashedCopy
	seen   map[content]*history
}

// site holds a place's findings, minor and not, and its count of tiny copies.
type site struct {
	findings        [kinds][2]*Finding
	copies, kernels uint64
	tiny            Finding
}

// New returns a detector for a process.
func New(p *pipeline.Process) *Detector {
	return &Detector{process: p, freed: map[mapping]int64{}, copies: map[uint64]hashedCopy{}, seen: map[content]*history{}}
}

// Add takes the next span. Waste is reported only where it is selected.
func (d *Detector) Add(s *correlate.Span, place *pipeline.Place, selected bool) {
	switch {
	case s.Kind == correlate.Content:
		d.content(s)
	case s.Kind == correlate.Control:
		d.control(s)
	case !s.Kind.IsOperation() || s.Device == correlate.NoDevice || s.Device >= maxDevices:
	case s.Kind == correlate.Kernel:
		d.device(s.Device).kernel(s)
		if selected {
			d.site(place).kernels++
		}
	case s.Has(correlate.Unfinished):
	case s.Kind == correlate.Alloc:
		d.device(s.Device).alloc(s)
	case s.Kind == correlate.Copy:
		w := work{place, s.Variable, selected, s.Bytes, 0}
		if s.OnDevice() { // a launch says nothing about what a copy costs
			w.time = s.Duration()
		}
		d.copy(s, w)
	case s.Kind == correlate.Free:
		d.free(s, selected)
	}
}

func (d *Detector) site(place *pipeline.Place) *site {
	for place.Index >= len(d.sites) {
		d.sites = append(d.sites, nil)
	}
	if d.sites[place.Index] == nil {
		d.sites[place.Index] = &site{tiny: Finding{Kind: SmallTransfers, Place: place}}
	}
	return d.sites[place.Index]
}

func (d *Detector) report(kind Kind, w work) {
	if !w.selected {
		return
	}
	slot := &d.site(w.place).findings[kind][0]
	minor := w.bytes <= minorBytes && kind != Leak
	if minor {
		slot = &d.site(w.place).findings[kind][1]
	}
	if *slot == nil {
		*slot = &Finding{Kind: kind, Place: w.place, Minor: minor}
		d.found = append(d.found, *slot)
	}
	(*slot).add(w)
}

func (f *Finding) add(w work) {
	f.Count, f.Bytes, f.Time = f.Count+1, f.Bytes+w.bytes, f.Time+w.time
	if w.variable != 0 && len(f.Variables) < maxVariables && !slices.Contains(f.Variables, w.variable) {
		f.Variables = append(f.Variables, w.variable)
	}
}

// Finish returns the findings, once the process has been read. selected says
// whether a block that is still allocated is of interest.
func (d *Detector) Finish(selected func(*correlate.Block) bool) []*Finding {
	// Only a whole trace shows that something never happened.
	if p := d.process; p.Complete() && !p.Paused && !p.FinalizedEarly && len(p.Losses()) == 0 {
		for _, block := range p.Blocks {
			w := work{p.Place(block.Site), block.Variable, selected(block), block.Bytes, 0}
			d.report(Leak, w)
			if w.time = block.Took; block.Device >= 0 && block.Device < maxDevices && d.device(block.Device).lastKernel < block.ID {
				d.report(UnusedAlloc, w)
			}
		}
	}
	for _, s := range d.sites {
		if s != nil && s.dominatedByTinyCopies() {
			d.found = append(d.found, &s.tiny)
		}
	}
	return d.found
}
