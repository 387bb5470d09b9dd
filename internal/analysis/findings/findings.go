// Package findings detects waste in one process's spans, and works out its
// remedies. docs/dev/analyses.md defines each kind. It imports model, source, arrays and hoist.
//
// "The shim" is libomptel-names.so, which omptel run preloads. Only it sees a construct's map
// items, so without it omptel cannot tell which arrays a kernel or a library was given.
package findings

import (
	"omptel/internal/analysis/arrays"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/model/idmap"
	"omptel/internal/source"
)

const (
	maxDevices = 4096
	maxKeys    = 1 << 18 // in each table; a full one starts afresh
)

// OfRepetition are the kinds that are found by those tables.
var OfRepetition = []Kind{RepeatedAlloc, DuplicateTransfer, RoundTrip}

// work is one or more operations, or the life of a block, that may turn out to be waste.
type work struct {
	key      *model.Key
	stack    *model.Stack
	variable string
	block    *block // that it concerns, if its allocation was seen
	selected bool
	count    uint64
	bytes    uint64
	cost     Cost
}

func (w *work) add(other *work) {
	w.count += other.count
	w.bytes += other.bytes
	w.cost.Add(other.cost)
}

// keep returns a copy that stays valid after the block's free.
func (w *work) keep() work {
	if w.block != nil {
		w.block.kept = true
	}
	return *w
}

// Detector finds the waste of one process.
type Detector struct {
	Arrays *arrays.Ledger // it has the needs of an observed run; it may be nil
	// Forgot says that the run had more distinct arrays than the tables hold, so some repetitions went unseen.
	Forgot bool

	filter  model.Filter
	sites   []*site // by the key's SiteIndex
	found   []*Finding
	devices []*device
	// The correlator says in which block an operation lies. These are only the notes on each, by its ID.
	blocks      idmap.Map[*block]
	spareBlocks []*block

	// pointersTaken says that the program has device addresses of which the shim does not know the arrays.
	pointersTaken bool
	repeats       repeats
	contents      contents
}

// site holds one site's findings, and the counts from which Finish may make three more.
type site struct {
	findings [kindCount][2]*Finding // the second of each kind is the minor one
	fortran  bool

	copies, kernels uint64
	tiny            Finding
	lastTiny        string // the variable of the last tiny copy
	oneTeam         Finding
	mapper          mapperTime
}

// New returns a detector for a process.
func New(filter model.Filter) *Detector {
	return &Detector{filter: filter, repeats: newRepeats(), contents: newContents()}
}

// Add takes the next span. Waste is reported only where it is selected, which is what the filter says of s.
func (d *Detector) Add(s *model.Span, selected bool) {
	d.forget(s.Replaces)
	switch {
	case s.Kind == model.Content:
		d.content(s)
	case s.Kind == model.Control && s.Command == ompt.ControlStart, s.Kind == model.Damaged:
		d.resume(s)
	case !s.Counts() || s.Has(model.Pinned|model.Scratch) || s.Device == model.NoDevice || s.Device >= maxDevices:
	case s.Kind.IsRegion():
		d.region(s, selected)
	case s.Kind == model.Kernel:
		d.kernel(s, selected)
	case s.Has(model.Unfinished):
		d.forget(s.Block)
	case s.Kind == model.Alloc:
		d.alloc(s)
	case s.Kind == model.Copy:
		d.copy(s, selected)
	case s.Kind == model.Memset:
		d.device(s.Device).fetched = nil
	case s.Kind == model.Free:
		d.free(s)
	}
}

// resume takes the end of a pause or of damage, in which an unseen kernel or copy may have used any memory.
func (d *Detector) resume(s *model.Span) {
	d.forgetContents()
	for _, v := range d.devices {
		if v != nil {
			v.kernelRan(s.ID)
			v.lastUnseenKernel = s.ID
		}
	}
}

func (d *Detector) site(key *model.Key) *site {
	entry := model.Entry(&d.sites, key.SiteIndex)
	if *entry == nil {
		*entry = &site{
			fortran: source.IsFortran(key.Site.File),
			tiny:    Finding{Kind: SmallTransfers, Site: key.Site},
			oneTeam: Finding{Kind: SingleTeam, Site: key.Site},
		}
	}
	return *entry
}

func (d *Detector) copy(s *model.Span, selected bool) {
	v := d.device(s.Device)
	v.timed = v.timed || s.Has(model.DeviceTimed)
	b := d.find(s.InBlock)
	w := &work{
		key: s.Key, stack: s.CallStack(), variable: model.WholeVariable(s.Variable), block: b,
		selected: selected, count: 1, bytes: s.Bytes, cost: costOfCopy(s),
	}
	if b != nil {
		b.copied(s, w.cost)
	}
	if s.Direction == model.HostToDevice {
		v.noteAttachment(s)
	}
	d.countTiny(s, w)
	d.followContent(v, s, w)
	d.followUse(v, s, w)
}

func (d *Detector) free(s *model.Span) {
	v := d.device(s.Device)
	if s.Region != nil {
		d.noteTakenPointers(s.Region.Items)
	}
	d.discard(v, s.Address, s.Bytes)
	if b := d.find(s.Block); b != nil {
		life := d.lifeOf(b, Cost{Time: b.Took + s.Duration(), Operations: 2, Estimated: !v.timed})
		d.judgeUse(v, b, &life)
		d.judgeRepeat(s, b, &life)
		d.remove(v, b)
	}
}

// lifeOf returns the life of a block as work. It counts at the block's alloc, and the filter goes by that too.
func (d *Detector) lifeOf(b *block, cost Cost) work {
	return work{
		key: b.Key, stack: b.stack, variable: b.Mapping.Variable, block: b, count: 1, bytes: b.Bytes, cost: cost,
		selected: d.filter.MatchAt(b.RegionStart, b.Key.Site, b.Range),
	}
}

// report returns the part of the finding that the work went to, or nil.
func (d *Detector) report(kind Kind, w *work, cause Cause) *Part {
	if !w.selected {
		return nil
	}
	slot := &d.site(w.key).findings[kind][0]
	why, minor := minorCause(w)
	if cause == Seldom {
		why, minor = Seldom, true
	}
	minor = minor && kind != Leak
	if minor {
		cause = why
		slot = &d.site(w.key).findings[kind][1]
	}
	if *slot == nil {
		*slot = &Finding{Kind: kind, Site: w.key.Site, Minor: minor}
		d.found = append(d.found, *slot)
	}
	return (*slot).add(w, cause)
}

// Finish returns the findings, once the process has been read.
func (d *Detector) Finish(p *model.Result) []*Finding {
	// Only a whole trace shows that something never happened.
	if p.IsWhole() {
		for _, left := range p.Blocks {
			d.judgeLeak(d.find(left))
		}
	}
	d.reportVaryingSizes()
	d.forgetContents()
	for _, s := range d.sites {
		if s != nil {
			d.judgeSite(s, p.End)
		}
	}
	for _, m := range d.repeats.arrays {
		m.part.process = p.Path
		if d.Arrays != nil {
			m.needs = d.Arrays.Needs(m.array, m.offset, m.Bytes)
		}
	}
	return d.found
}

// judgeLeak takes a block that was never freed, or nil.
func (d *Detector) judgeLeak(b *block) {
	if b == nil {
		return
	}
	v := d.device(b.Device)
	life := d.lifeOf(b, Cost{})
	if !b.isCompilersPointer() {
		d.report(Leak, &life, Plain)
	}
	life.cost = Cost{Time: b.Took, Operations: 1, Estimated: !v.timed}
	d.judgeUse(v, b, &life)
}

// judgeSite adds the findings that depend on all of a site's work, and on the length of the run.
func (d *Detector) judgeSite(s *site, run int64) {
	if s.dominatedByTinyCopies() {
		d.found = append(d.found, &s.tiny)
	}
	if s.slowedByMapper(run) {
		d.found = append(d.found, s.mapper.finding())
	}
	if s.slowedByOneTeam(run) {
		d.found = append(d.found, &s.oneTeam)
	}
}

// isCompilersPointer recognises what icpx leaves mapped for a reference to a pointer. No directive can release that.
func (b *block) isCompilersPointer() bool {
	const pointerSize = 8
	return b.Key.Kind == model.Target && b.Bytes == pointerSize && b.Mapping.Variable == ""
}
