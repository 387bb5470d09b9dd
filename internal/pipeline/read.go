package pipeline

import (
	"context"

	"omptel/correlate"
)

// batch is spans on their way to another goroutine, with copies of their regions,
// since the correlator goes on changing and reusing its own.
type batch struct {
	spans, regions []correlate.Span
}

const batchSpans = 256

func (b *batch) add(s *correlate.Span) {
	b.spans = append(b.spans, *s)
	if s.Region == nil {
		return
	}
	if n := len(b.regions); n == 0 || b.regions[n-1].ID != s.Region.ID {
		b.regions = append(b.regions, *s.Region)
	}
	b.spans[len(b.spans)-1].Region = &b.regions[len(b.regions)-1]
}

// Read passes all of the journal's spans to sink, unless ctx ends first. Reading
// and correlating take about as long as a sink does, so they run beside it.
func (p *Process) Read(ctx context.Context, sink Sink) (err error) {
	const depth = 8
	full, empty := make(chan *batch, depth), make(chan *batch, depth+2)
	go func() {
		defer close(full)
		current := new(batch)
		reader, c := p.File.Events(), correlate.New(func(s *correlate.Span) {
			if current.add(s); len(current.spans) < batchSpans {
				return
			}
			full <- current
			select {
			case current = <-empty:
			default:
				current = new(batch)
			}
		})
		if err = p.drain(ctx, reader, c); err == nil {
			p.finish(reader, c)
			full <- current
		}
	}()
	for b := range full {
		for i := range b.spans {
			p.pass(&b.spans[i], sink)
		}
		b.spans, b.regions = b.spans[:0], b.regions[:0]
		select {
		case empty <- b:
		default:
		}
	}
	return err
}
