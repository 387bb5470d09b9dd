package correlate

import "omptel/internal/model"

// idleness finds the gaps: the times in which no region or memory routine is under way.
type idleness struct {
	active int       // how many are
	since  int64     // the latest end
	last   model.Gap // what the next gap is told of the span with that end
	origin origin
}

// origin is what a key is made of, until the span that needs the key is handed on.
type origin struct {
	shape *shape // of a region that has one by its end
	site  uint32
	kind  model.Kind
	known bool
}

func (i *idleness) begin(s *pending) {
	if i.active == 0 && i.origin.known {
		s.Gap = i.last
		s.after = i.origin
		s.Gap.Time = max(0, s.Start-i.since)
	}
	i.active++
}

func (i *idleness) end(s *pending) {
	const mayWorkOn = model.Enqueued | model.EndsAtEnqueue | model.Untimed | model.EndInferred
	i.active--
	if s.End < i.since {
		return
	}
	i.since = s.End
	known := !s.Has(model.Unfinished) && s.End >= 0 && !s.orphan
	i.origin = origin{shape: s.shape, site: s.site, kind: s.Kind, known: known}
	i.last = model.Gap{Stack: s.Stack, Range: s.Range, Unsure: s.Has(mayWorkOn)}
}

// within is how much of a time that has just ended lies in the current gap, if there is one.
func (i *idleness) within(start, end int64) int64 {
	if i.active > 0 || !i.origin.known {
		return 0
	}
	return max(0, end-max(start, i.since))
}

// interrupt is for a pause or for damage, in which the device may have worked unseen.
func (i *idleness) interrupt() { i.origin.known = false }
