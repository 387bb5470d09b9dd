package emitter

import (
	"go.opentelemetry.io/otel/attribute"
	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/model"
)

const maxLinkTargets = 1 << 16

// link leads to a span that has been placed.
type link struct {
	segment int
	id      uint64
	kind    string
}

// linkTargets has the segment of each recent span that another may link to, by its id. The zero value is empty.
type linkTargets struct{ newer, older map[uint64]int }

// add takes any span that has been placed in a segment, or with 0 in the overview.
func (t *linkTargets) add(s *model.Span, segment int) {
	if s.Kind != model.EnterData && !s.Order.Depends {
		return
	}
	if t.newer == nil || len(t.newer) >= maxLinkTargets {
		t.older = t.newer
		t.newer = map[uint64]int{}
	}
	t.newer[s.ID] = segment
}

// linksOf returns a span's links to those of its targets that are still known.
func (t *linkTargets) linksOf(s *model.Span) (links []link) {
	add := func(id uint64, kind string) {
		segment, ok := t.newer[id]
		if !ok {
			segment, ok = t.older[id]
		}
		if ok {
			links = append(links, link{segment, id, kind})
		}
	}
	for _, id := range s.Links {
		add(id, "depend")
	}
	if s.DataEntry != nil {
		add(s.DataEntry.ID, "target_data")
	}
	return links
}

func (e *Emitter) link(traceID otel.TraceID, id uint64, kind string) otel.Link {
	return otel.Link{
		SpanContext: e.ids.context(traceID, id),
		Attributes:  []attribute.KeyValue{attribute.String("omp.link", kind)},
	}
}
