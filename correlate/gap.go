package correlate

import "omptel/internal/model"

// idleness finds the gaps: the times in which no region or memory routine is under way.
type idleness struct {
	active int
	since  int64     // the latest end
	last   model.Gap // what the next gap is told of the span with that end
	origin origin
}

// origin is what a key is made of, until the span that needs the key is handed on.
type origin struct {
	site  uint32
	kind  model.Kind
	known bool
}

func (i *idleness) begin(s *pending) {
	if i.active == 0 && i.origin.known {
		s.Gap, s.after = i.last, i.origin
		s.Gap.Time = max(0, s.Start-i.since)
	}
	i.active++
}

func (i *idleness) end(s *pending) {
	if i.active--; s.End >= i.since {
		i.since, i.origin = s.End, origin{s.site, s.Kind, !s.Has(model.Unfinished) && s.End >= 0 && !s.orphan}
		i.last = model.Gap{Stack: s.Stack, Range: s.Range, Unsure: s.Has(model.Enqueued | model.EndsAtEnqueue | model.Untimed | model.EndInferred)}
	}
}

// interrupt is for a pause or for damage, in which the device may have worked unseen.
func (i *idleness) interrupt() { i.origin.known = false }
