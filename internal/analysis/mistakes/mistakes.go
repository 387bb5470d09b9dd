// Package mistakes finds the mappings that give wrong results. docs/mistakes.md defines each kind.
//
// rules.go infers them from the comparisons of --check (model.Check). The observer of --accesses has seen them
// happen (model.Access): observed.go finds the directive to blame, and incidents.go makes one finding of one cause.
// lifetimes.go has what both can tell. The package imports arrays, findings, model and what those do.
package mistakes

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// These bound the memory: the suspicions of one mapping, and the mappings.
const maxOpen, maxMappings = 1 << 10, 1 << 20

// mapping is what is known of some data on one device.
type mapping struct {
	place
	bytes    uint64
	name     string       // as the construct that made it wrote it
	made     *source.Site // nil for a global, or if that was not seen
	madeIn   uint64       // the region
	global   bool
	lastCopy *source.Site

	untouched  bool   // nothing but a copy can have filled it
	given      bool   // a kernel may have written it since it last came back
	kernels    uint64 // how many its device had run by then, or when it was made
	lastRegion uint64 // the last that it was stale in
	staleTo    uint64 // and up to which address
	suspicions []*mistake
}

type place struct {
	device int32
	start  uint64
}

// part is some of a mapping's bytes.
type part struct {
	place
	host, bytes uint64
}

// Detector finds the mistakes of one process.
type Detector struct {
	Filter model.Filter
	Arrays *arrays.Ledger // it gets each span after Add, and before Settle

	mappings   map[place]*mapping
	kernels    map[int32]uint64
	arriving   map[part]*mistake // copies from a device onto bytes that the host had changed
	groups     []*group
	bySite     map[groupKey]*group
	unchecked  map[journal.Check]uint64
	unseen     uint64 // regions without items
	withoutEMI bool
	offloads   bool

	observations
	lifetimes
	incidents []*incident

	Mappings uint64 // how many were checked
	// Allocations counts the mappings where the observer takes the place of the check.
	Allocations uint64
	lastThread  uint32
	threaded    bool // the steps came from several threads
}

// Add is a model.Sink.
func (d *Detector) Add(s *model.Span) {
	if s.Kind == model.Checked && s.Check.Step == journal.CheckBegun {
		d.Arrays.KeepsUses = true
		return
	}
	if d.Arrays != nil && d.Arrays.KeepsUses {
		d.followLifetimes(s)
	}
	switch {
	case s.Kind == model.Accessed:
		d.observe(s)
	case s.Kind == model.Checked && (s.Check.Step == journal.CheckDeclared || s.Check.Step == journal.CheckInModule):
	case s.Kind == model.Checked:
		if d.mappings == nil {
			d.mappings, d.kernels, d.arriving = map[place]*mapping{}, map[int32]uint64{}, map[part]*mistake{}
			d.bySite, d.unchecked = map[groupKey]*group{}, map[journal.Check]uint64{}
		}
		d.threaded = d.threaded || d.lastThread != 0 && d.lastThread != s.TID
		d.lastThread = s.TID
		d.step(s)
	case s.Kind.IsRegion() && s.Items == nil:
		d.unseen++
	case s.Kind.IsOperation() && s.Has(model.Untimed):
		d.withoutEMI = true
	case d.mappings == nil:
	case s.Kind == model.Kernel:
		d.kernels[s.Device]++
	case s.Kind == model.Control && pauses(s), s.Kind == model.Damaged:
		// Anything may be put right, or filled, unseen.
		for _, m := range d.mappings {
			m.suspicions, m.untouched, m.given, m.lastCopy = nil, false, false, nil
		}
	}
}

func (d *Detector) step(s *model.Span) {
	c := s.Check
	at := place{s.Device, c.Mapping}
	switch c.Step {
	case journal.CheckNoMemory, journal.CheckGone, journal.CheckRefused, journal.CheckUnawaited:
		d.unchecked[c.Step]++
		return
	case journal.CheckArrived: // the mapping may have ended by now
		d.arrived(s, part{at, s.Host, s.Bytes})
		return
	}
	m := d.mappings[at]
	if m == nil || c.Step == journal.CheckMapped || c.Step == journal.CheckGlobal {
		if len(d.mappings) >= maxMappings {
			d.unchecked[journal.CheckNoMemory]++
			return
		}
		m = &mapping{place: at, kernels: d.kernels[s.Device]}
		d.mappings[at] = m
		d.Mappings++
	}
	switch c.Step {
	case journal.CheckMapped:
		m.bytes, m.name, m.made, m.untouched = s.Bytes, s.Variable, s.Site(), s.MapType != 0
		m.madeIn = s.Parent
	case journal.CheckGlobal:
		m.bytes, m.global, m.kernels = s.Bytes, true, 0
	case journal.CheckUnmapped:
		d.confirm(m, func(*mistake) bool { return true })
		delete(d.mappings, at)
	case journal.CheckFreed, journal.CheckReturned: // that is the cause of whatever was suspected
		d.endedWhileMapped(m, s)
		delete(d.mappings, at)
	case journal.CheckToDevice:
		d.toDevice(m, s)
	case journal.CheckFromDevice:
		d.fromDevice(m, s)
	case journal.CheckFetched:
		d.cameBack(m, s)
	case journal.CheckBypassed:
		m.untouched = false
		m.drop(func(x *mistake) bool { return x.form != IgnoredFrom && x.overlaps(s) })
	case journal.CheckGiven:
		d.given(m, s)
	case journal.CheckEntered:
		d.entered(m, s)
	case journal.CheckExited:
		d.exited(m, s)
	}
}

// Finish returns the findings, once the process has been read.
func (d *Detector) Finish(p *model.Result) []*Finding {
	// Only a trace that reaches the end shows that a copy never came. Add has dropped the suspicions from before any hole.
	for _, at := range slices.SortedFunc(maps.Keys(d.mappings), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.device, b.device), cmp.Compare(a.start, b.start))
	}) {
		d.confirm(d.mappings[at], func(*mistake) bool { return p.HasAllOffloading() })
	}
	var found []*Finding
	for _, g := range d.groups {
		// One thread's hole lasts while the others go on, and may hold the copy that they seem to lack.
		if g.kind != findings.IgnoredMap || !d.threaded || len(p.Damage) == 0 {
			found = append(found, g.finding())
		}
	}
	d.settle()
	d.explainAbort(p)
	for _, i := range d.incidents {
		if slices.ContainsFunc(i.cases, func(c Case) bool { return !c.IsRuntimes || c.ReusedBy != nil }) {
			found = append(found, i.finding())
		}
	}
	return found
}
