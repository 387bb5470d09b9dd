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
	early        bool     // it began in the lead-in; see lead_in.go

	// Of an operation.
	region  *pending
	orphan  bool     // a full journal has dropped its region's begin
	load    *pending // that it is a part of
	block   *block
	source  uint64 // the address that names its variable, if it has no Host
	optype  ompt.Optype
	awaited *awaitedTimes // while a record from the device may still come

	// Of a region.
	reportedSite  uint32 // the site that the runtime gave
	ended         bool
	hadNested     bool          // another region began inside it
	referenced    bool          // an operation may outlive it, so it must not be reused
	forOperations *model.Region // what its operations are told of it
	lastOpEnd     int64
	lastLaunch    int64 // when its latest launch ended
	sinceLaunch   int64 // the time of its other operations since then
}

var noDetail model.Detail

// detail returns the span's own Detail, for changing.
func (c *Correlator) detail(s *pending) *model.Detail {
	if s.Detail == &noDetail {
		s.Detail = c.memory.details.new()
	}
	return s.Detail
}

func (c *Correlator) begin(kind model.Kind, r *journal.Record) *pending {
	s := c.memory.spans.take()
	*s = pending{}
	c.lastID++
	s.ID, s.Kind, s.Start, s.End, s.TID = c.lastID, kind, r.Time, r.Time, r.TID
	s.Device, s.SourceDevice, s.Detail, s.early = model.NoDevice, model.NoDevice, &noDetail, c.leadIn.active
	return s
}

// emit takes a span that has ended. It may have to wait for a device's record.
func (c *Correlator) emit(s *pending) {
	s.End = max(s.End, s.Start)
	s.followsRange = s.within != nil && s.within.span == nil && s.within.id == s.Parent
	if s.awaited != nil || len(c.timing.held) > 0 {
		c.timing.held = append(c.timing.held, s)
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
	c.resolveSites(shown)
	c.Preview(&shown.Span)
	c.memory.spans.put(shown)
	s.previewed = true
}

func (c *Correlator) handOn(s *pending) {
	const mostInFlight = 64
	inFlight := s.Has(model.Unfinished) && s.Kind != model.NamedRange // an open range hides no offloading
	if inFlight && s.End >= 0 {
		if c.Unfinished++; !s.hidden && len(c.InFlight) < mostInFlight {
			c.InFlight = append(c.InFlight, model.Open{Kind: s.Kind, Site: c.keyOf(s).Site, TID: s.TID})
		}
	}
	if !s.hidden && (c.DroppedTime == 0 || c.cutToKeptPart(s)) {
		c.resolveSites(s)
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

// keyOf is the key that resolveSites gives a span.
func (c *Correlator) keyOf(s *pending) *model.Key {
	s = cmp.Or(s.region, s)
	return c.catalog.Key(s.site, s.Kind, s.Stack)
}

// resolveSites fills in what needs the span's source site. It may be repeated.
func (c *Correlator) resolveSites(s *pending) {
	if s.variable != 0 {
		s.Variable = c.catalog.Variable(s.variable, cmp.Or(s.Host, s.source))
	}
	if region := s.region; region != nil {
		if region.forOperations == nil {
			r := c.memory.regions.new()
			r.Start, r.Nowait, r.Order, r.Stack, r.Items = max(region.Start, 0), region.Has(model.Nowait), region.Order, region.Stack, region.Items
			region.forOperations, region.Key = r, c.keyOf(s)
		}
		s.Key, s.Region, s.Range = region.Key, region.forOperations, region.Range
	} else {
		if s.Kind == model.Copy {
			recogniseMemset(s, c.catalog.Site(s.site))
		}
		s.Key = c.keyOf(s)
		if s.after.known {
			s.Gap.After = c.catalog.Key(s.after.site, s.after.kind, s.Gap.Stack)
		}
	}
	if s.block != nil {
		if s.Block = &s.block.Block; s.Kind == model.Alloc {
			s.Block.Key, s.Block.Variable, s.Block.Range = s.Key, s.Variable, s.Range
			s.Block.Mapping = c.catalog.Mapping(s.Key, s.Variable)
			s.Block.OwnKey, s.Block.OwnMapping = c.catalog.OwnKey(s.site, s.Key), s.Block.Mapping
			if s.Block.OwnKey != s.Key {
				s.Block.OwnMapping = c.catalog.Mapping(s.Block.OwnKey, s.Variable)
			}
		}
	}
}
