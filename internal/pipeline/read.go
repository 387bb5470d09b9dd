package pipeline

import (
	"context"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// Read passes all of the journal's spans to sink, unless ctx ends first. Reading
// and correlating take about as long as a sink does, so they run beside it.
func (j *Journal) Read(ctx context.Context, sink model.Sink) (result *model.Result, err error) {
	spans := newRelay()
	go func() {
		defer close(spans.full)
		p := j.newPass(j.File.Records(), spans.add)
		begun := false
		p.readAhead(ctx, func(reader *journal.Reader) bool {
			if begun {
				return false
			}
			reader.ReadAll()
			begun = true
			return true
		})
		if err = p.drain(ctx); err == nil {
			result = p.finish()
			spans.flush()
		}
	}()
	spans.deliver(sink)
	return result, err
}

// relay takes spans from one goroutine to another, in batches whose memory goes back and forth.
type relay struct {
	full, empty chan []model.Span
	batch       []model.Span // the one that add fills
	filled      int
}

const batchSpans = 256

func newRelay() *relay {
	const depth = 4
	return &relay{
		full:  make(chan []model.Span, depth),
		empty: make(chan []model.Span, depth+2), // each goroutine may have one more
		batch: make([]model.Span, batchSpans),
	}
}

func (r *relay) add(s *model.Span) {
	r.batch[r.filled] = *s // append would copy it twice
	r.filled++
	if r.filled < batchSpans {
		return
	}
	r.flush()
	r.filled = 0
	select {
	case r.batch = <-r.empty:
	default:
		r.batch = make([]model.Span, batchSpans)
	}
}

func (r *relay) flush() { r.full <- r.batch[:r.filled] }

// deliver returns when full has been closed.
func (r *relay) deliver(sink model.Sink) {
	for batch := range r.full {
		for i := range batch {
			sink(&batch[i])
		}
		select {
		case r.empty <- batch:
		default:
		}
	}
}
