package correlate

import (
	"cmp"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// pending is a span that has not been handed on, with the correlator's notes on it.
type pending struct {
	model.Span

	pairID       uint64 // the id that its end will carry
	task         uint64 // the task that runs it
	site         uint32 // these two are the journal's numbers, until handOn resolves them
	variable     uint32
	after        origin   // of its gap
	within       *opening // the range that it lies in
	hidden       bool     // it is a part of another operation, and is not handed on
	previewed    bool     // Correlator.Preview has been shown it
	followsRange bool     // its Parent is a range that was handed on before it

	// Of an operation.
	region  *pending
	orphan  bool     // the journal lacks its region's begin
	load    *pending // that it is a part of
	block   *block
	source  uint64 // the address that names its variable, if it has no Host
	optype  ompt.Optype
	awaited *awaitedTimes // while a record from the device may still come

	// Of a region.
	reportedSite uint32 // the site that the runtime gave
	ended        bool
	hadNested    bool // another region began inside it
	referenced   bool // an operation may outlive it, so it must not be reused
	shape        *shape
	hasScratch   bool // see markScratch
	lastOpEnd    int64
	lastLaunch   int64 // when its latest launch ended
	sinceLaunch  int64 // the time of its other operations since then
}

// noDetail is shared by the spans that have none, and never changes.
var noDetail model.Detail

// detail returns the span's own Detail, for changing.
func (c *Correlator) detail(s *pending) *model.Detail {
	if shared := s.Detail; shared == &noDetail || s.shape != nil && shared == &s.shape.detail {
		s.Detail = c.memory.details.new()
		s.Items = shared.Items
	}
	return s.Detail
}

// begin makes the next span, at a record's time.
func (c *Correlator) begin(kind model.Kind, r *journal.Record) *pending {
	s := c.memory.spans.take()
	*s = pending{}
	c.lastID++
	s.ID = c.lastID
	s.Kind = kind
	s.Start, s.End = r.Time, r.Time
	s.TID = r.TID
	s.Device, s.SourceDevice = model.NoDevice, model.NoDevice
	s.Detail = &noDetail
	return s
}

// emit takes a span that has ended. It may have to wait for a device's record.
func (c *Correlator) emit(s *pending) {
	s.End = max(s.End, s.Start)
	s.followsRange = s.within != nil && s.within.span == nil && s.within.id == s.Parent
	if s.awaited != nil || len(c.timing.held) > 0 {
		c.timing.hold(s)
		if c.Preview != nil && !s.hidden {
			c.preview(s)
		}
		return
	}
	c.handOn(s)
}

// preview works on a copy, since resolving may change the kind by which a device's record is matched.
func (c *Correlator) preview(s *pending) {
	shown := c.memory.spans.take()
	*shown = *s
	if c.kept.has(shown) {
		c.resolveSites(shown)
		c.kept.cut(&shown.Span)
		c.Preview(&shown.Span)
	}
	c.memory.spans.put(shown)
	s.previewed = true
}

// handOn gives the sink a span that waits for nothing any more.
func (c *Correlator) handOn(s *pending) {
	if s.Has(model.Unfinished) {
		c.noteUnfinished(s)
	}
	if !s.hidden && c.kept.has(s) {
		c.resolveSites(s)
		c.kept.cut(&s.Span)
		if s.region == nil {
			c.pairTargetData(s)
		}
		if c.Preview != nil && !s.previewed {
			c.Preview(&s.Span)
		}
		c.send(s)
	}
	if !s.referenced {
		c.memory.spans.put(s)
	}
}

func (c *Correlator) noteUnfinished(s *pending) {
	const mostInFlight = 64
	if s.Kind == model.NamedRange || s.End < 0 { // neither hides any of the trace's offloading
		return
	}
	c.Unfinished++
	if !s.hidden && len(c.InFlight) < mostInFlight {
		c.InFlight = append(c.InFlight, model.Open{Kind: s.Kind, Site: c.keyOf(s).Site, TID: s.TID})
	}
}

// keyOf is the key that resolveSites gives a span.
func (c *Correlator) keyOf(s *pending) *model.Key {
	if s.Kind == model.MPI {
		return s.Key
	}
	s = cmp.Or(s.region, s)
	return c.catalog.Key(s.site, s.Kind, s.Stack)
}

// resolveSites fills in what needs the span's source site. It may be repeated.
func (c *Correlator) resolveSites(s *pending) {
	if s.Kind == model.MPI { // beginMPI has
		return
	}
	if s.variable != 0 {
		s.Variable = c.catalog.Variable(s.variable, cmp.Or(s.Host, s.source))
	}
	if region := s.region; region != nil {
		shape := c.shaped(region)
		s.Key, s.Region, s.Range = shape.key, &shape.region, region.Range
		s.RegionStart, s.Order = region.Start, region.Order
		if shape.namesImplicit {
			c.catalog.NameFromItems(&s.Span, s.variable, s.Region.Items)
		}
	} else {
		if s.Kind == model.Copy {
			recogniseMemset(s, c.catalog.Site(s.site))
		}
		if s.Kind.IsRegion() {
			s.Key = c.shaped(s).key
		} else {
			s.Key = c.keyOf(s)
		}
		if s.after.shape != nil {
			s.Gap.After = c.withKey(s.after.shape).key
		} else if s.after.known {
			s.Gap.After = c.catalog.Key(s.after.site, s.after.kind, s.Gap.Stack)
		}
	}
	if s.block != nil {
		s.Block = &s.block.Block
		if s.Kind == model.Alloc {
			c.resolveBlock(s)
		}
	}
}

// resolveBlock gives a block the site and the name of the alloc that made it.
func (c *Correlator) resolveBlock(alloc *pending) {
	b := alloc.Block
	b.Key = alloc.Key
	b.Variable = alloc.Variable
	b.Range = alloc.Range
	b.Mapping = c.catalog.Mapping(b.Key, b.Variable)
	b.OwnKey = c.catalog.OwnKey(alloc.site, b.Key)
	b.OwnMapping = b.Mapping
	if b.OwnKey != b.Key {
		b.OwnMapping = c.catalog.Mapping(b.OwnKey, b.Variable)
	}
}
