package pipeline

import (
	"context"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// Read passes all of the journal's spans to sink, unless ctx ends first. Reading
// and correlating take about as long as a sink does, so they run beside it.
func (j *Journal) Read(ctx context.Context, sink model.Sink) (result *model.Result, err error) {
	const batchSpans, depth = 256, 4
	full, empty := make(chan []model.Span, depth), make(chan []model.Span, depth+2)
	go func() {
		defer close(full)
		batch, filled := make([]model.Span, batchSpans), 0
		p := j.newPass(j.File.Records(), func(s *model.Span) {
			batch[filled] = *s // append would copy it twice
			if filled++; filled < batchSpans {
				return
			}
			full <- batch
			filled = 0
			select {
			case batch = <-empty:
			default:
				batch = make([]model.Span, batchSpans)
			}
		})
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
			full <- batch[:filled]
		}
	}()
	for batch := range full {
		for i := range batch {
			sink(&batch[i])
		}
		select {
		case empty <- batch:
		default:
		}
	}
	return result, err
}
