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
			spans.sendRest()
		}
	}()
	spans.deliver(sink)
	return result, err
}

// relay takes spans from one goroutine to another, in batches whose memory goes back and forth.
//
// A write to memory that the other core has read waits for that core, and holds up all later writes.
// So a few spans are gathered in memory that only this core touches, and then copied over at once.
type relay struct {
	full, empty chan []model.Span
	batch       []model.Span
	gathered    [32]model.Span // they fit the core's first cache
	count       int
}

const batchSpans = 2048 // each batch may have to wake the other core

func newRelay() *relay {
	const depth = 4
	return &relay{
		full:  make(chan []model.Span, depth),
		empty: make(chan []model.Span, depth+2), // each goroutine may have one more
	}
}

func (r *relay) add(s *model.Span) {
	r.gathered[r.count] = *s
	r.count++
	if r.count < len(r.gathered) {
		return
	}
	r.batch, r.count = append(r.batch, r.gathered[:]...), 0
	if len(r.batch) >= batchSpans {
		r.full <- r.batch
		r.batch = r.spareBatch()
	}
}

func (r *relay) spareBatch() []model.Span {
	select {
	case batch := <-r.empty:
		return batch[:0]
	default:
		return make([]model.Span, 0, batchSpans)
	}
}

// sendRest follows the last add.
func (r *relay) sendRest() { r.full <- append(r.batch, r.gathered[:r.count]...) }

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
