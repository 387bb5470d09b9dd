// Package findings detects wasted copies and allocations in one process's
// spans. docs/findings.md defines each kind. It imports model and what that does.
package findings

import (
	"slices"

	"omptel/internal/model"
	"omptel/internal/source"
)

const (
	// minorBytes covers a reduction's scalar, a pointer attachment and a small descriptor.
	minorBytes   = 64
	maxVariables = 6
	maxKeys      = 1 << 18 // in each table; a full one starts afresh
)

// Finding is one kind of waste at one site.
type Finding struct {
	Kind      Kind
	Site      *source.Site
	Minor     bool // it concerns only a few bytes at a time
	Count     uint64
	Bytes     uint64
	Time      int64
	Variables []string
	// Remedy is set by a detector that words its own.
	Remedy string
}

// work is an operation, or the life of a block, that may turn out to be waste.
type work struct {
	key      *model.Key
	variable string
	selected bool
	bytes    uint64
	time     int64
}

// Detector finds the waste of one process.
type Detector struct {
	filter  model.Filter
	sites   []*site // by the key's SiteIndex
	found   []*Finding
	devices []device

	freed  map[mapping]int64 // when it was last freed
	copies map[uint64]hashedCopy
	seen   map[content]*history
}

// site holds one site's findings, minor and not, and its count of tiny copies.
type site struct {
	findings        [kindCount][2]*Finding
	copies, kernels uint64
	tiny            Finding
}

// New returns a detector for a process.
func New(filter model.Filter) *Detector {
	return &Detector{filter: filter, freed: map[mapping]int64{}, copies: map[uint64]hashedCopy{}, seen: map[content]*history{}}
}

// Add takes the next span. Waste is reported only where it is selected, which is what the filter says of s.
func (d *Detector) Add(s *model.Span, selected bool) {
	switch {
	case s.Kind == model.Content:
		d.content(s)
	case s.Kind == model.Control:
		d.control(s)
	case !s.Kind.IsOperation() || s.Device == model.NoDevice || s.Device >= maxDevices:
	case s.Has(model.PartOfLoad | model.Pinned): // not the program's, or not device memory
	case s.Kind == model.Kernel:
		d.device(s.Device).kernel(s)
		if selected {
			d.site(s.Key).kernels++
		}
	case s.Has(model.Unfinished):
	case s.Kind == model.Alloc:
		d.device(s.Device).alloc(s)
	case s.Kind == model.Copy:
		w := work{s.Key, s.Variable, selected, s.Bytes, 0}
		if s.OnDevice() { // a launch says nothing about what a copy costs
			w.time = s.Duration()
		}
		d.copy(s, w)
	case s.Kind == model.Free:
		d.free(s)
	}
}

func (d *Detector) site(key *model.Key) *site {
	entry := model.Entry(&d.sites, key.SiteIndex)
	if *entry == nil {
		*entry = &site{tiny: Finding{Kind: SmallTransfers, Site: key.Site}}
	}
	return *entry
}

func (d *Detector) report(kind Kind, w work) {
	if !w.selected {
		return
	}
	slot := &d.site(w.key).findings[kind][0]
	minor := w.bytes <= minorBytes && kind != Leak
	if minor {
		slot = &d.site(w.key).findings[kind][1]
	}
	if *slot == nil {
		*slot = &Finding{Kind: kind, Site: w.key.Site, Minor: minor}
		d.found = append(d.found, *slot)
	}
	(*slot).add(w)
}

func (f *Finding) add(w work) {
	f.Count, f.Bytes, f.Time = f.Count+1, f.Bytes+w.bytes, f.Time+w.time
	if slices.Contains(f.Variables, w.variable) {
		return
	}
	for _, name := range source.Variables(w.variable) {
		if len(f.Variables) < maxVariables && !slices.Contains(f.Variables, name) {
			f.Variables = append(f.Variables, name)
		}
	}
}

// Finish returns the findings, once the process has been read.
func (d *Detector) Finish(p *model.Result) []*Finding {
	// Only a whole trace shows that something never happened.
	if p.Complete() && !p.Paused && !p.FinalizedEarly && len(p.Losses()) == 0 {
		for _, block := range p.Blocks {
			if block.Flags&model.Pinned != 0 {
				continue
			}
			w := d.lifeOf(block, 0)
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
