package emitter

import (
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"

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

// EachRegion visits the regions in a batch that an Emitter has queued.
func EachRegion(batch []sdk.ReadOnlySpan, visit func(Region, otel.SpanContext)) {
	for _, span := range batch {
		if stored, ok := span.(storedSpan); ok && stored.region.Key != nil {
			visit(stored.region, span.SpanContext())
		}
	}
}
