package emitter

import (
	otel "go.opentelemetry.io/otel/trace"

	"omptel/emitter/otlp"
	"omptel/internal/model"
)

// Region is what the metrics need to know of a region's span, to make it an exemplar.
type Region struct {
	Key           *model.Key
	Device        int32
	End, Duration int64
}

// regionOf is zero unless the span is a region whose time is known.
func regionOf(s *model.Span) Region {
	if !s.Kind.IsRegion() || !s.Counts() || s.Has(model.Unfinished|model.Untimed) {
		return Region{}
	}
	return Region{s.Key, s.Device, s.End, s.Duration()}
}

type sentRegion struct {
	Region
	trace otel.TraceID
	id    otel.SpanID
}

// EachRegion visits the regions in a batch that an Emitter has queued.
func EachRegion(batch otlp.Batch, visit func(Region, otel.SpanContext)) {
	regions, _ := batch.Note.([]sentRegion)
	for _, r := range regions {
		visit(r.Region, otel.NewSpanContext(otel.SpanContextConfig{TraceID: r.trace, SpanID: r.id}))
	}
}
