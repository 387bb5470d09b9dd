package metrics

import (
	"time"

	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	otel "go.opentelemetry.io/otel/trace"

	"omptel/emitter"
	"omptel/emitter/otlp"
)

// exemplar is a region whose span the collector of traces has accepted. The zero value is none.
type exemplar struct {
	emitter.Region
	span otel.SpanContext
}

// follows reports whether e may come after another in a series. Prometheus
// refuses an exemplar that is older than the last, and its times are milliseconds.
func (e exemplar) follows(last exemplar) bool {
	return last.Key == nil || e.End >= last.End+int64(time.Millisecond)
}

func (e exemplar) list(start time.Time) []metricdata.Exemplar[float64] {
	if e.Key == nil {
		return nil
	}
	traceID, spanID := e.span.TraceID(), e.span.SpanID()
	return []metricdata.Exemplar[float64]{{
		Time:    start.Add(time.Duration(e.End)),
		Value:   seconds(e.Duration),
		TraceID: traceID[:],
		SpanID:  spanID[:],
	}}
}

func keepSlowest[K comparable](slowest map[K]exemplar, key K, e exemplar) {
	if other, has := slowest[key]; !has || e.Duration > other.Duration {
		slowest[key] = e
	}
}

// WatchBatch is for otlp.Sender's Watch. A batch's slowest regions become candidates for exemplars once it is accepted.
func (m *Meter) WatchBatch(batch otlp.Batch) (onAccepted func()) {
	slowest := map[origin]exemplar{}
	emitter.EachRegion(batch, func(r emitter.Region, span otel.SpanContext) {
		keepSlowest(slowest, origin{key: r.Key, device: r.Device}, exemplar{r, span})
	})
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		for from, e := range slowest {
			if series := m.regions.find(from.attributes()); series == nil || e.follows(series.exemplar) {
				keepSlowest(m.candidates, from, e)
			}
		}
	}
}

func (m *Meter) hasCandidates() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.candidates) > 0
}

// chooseExemplars gives each series the slowest of its candidates. Traces read the journal
// by themselves, so their keys are not the meter's, and a candidate may have to wait until it is counted.
func (m *Meter) chooseExemplars() {
	chosen := map[*durations]exemplar{}
	for from, e := range m.candidates {
		series := m.regions.find(from.attributes())
		if series == nil || e.End > m.counted {
			continue
		}
		delete(m.candidates, from)
		if e.follows(series.exemplar) {
			keepSlowest(chosen, series, e)
		}
	}
	for series, e := range chosen {
		series.exemplar = e
	}
}
