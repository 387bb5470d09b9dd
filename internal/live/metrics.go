package live

import (
	"context"
	"slices"

	"omptel/emitter/metrics"
	"omptel/emitter/otlp"
	"omptel/internal/pipeline"
)

// metricsExport reads the journal by itself, so that neither signal's receiver can hold up the other.
type metricsExport struct {
	config *metrics.Config
	meter  *metrics.Meter
	done   chan struct{}
	sent   bool // the last values; read after done is closed
}

// metricsConfig is nil if no metrics are to be sent.
func (s *Session) metricsConfig() *metrics.Config {
	config, err := metrics.FromEnvironment()
	if err != nil && !otlp.Unwanted(err) {
		s.noMetrics(err)
	}
	return config
}

func (s *Session) noMetrics(err error) { s.Warn("not exporting metrics: " + err.Error()) }

// ExportingMetrics reports whether there is an endpoint for metrics.
func (s *Session) ExportingMetrics() bool { return s.metrics != nil }

// SentMetrics reports, after Finish, whether the last values were accepted.
func (s *Session) SentMetrics() bool { return s.metrics != nil && s.metrics.sent }

func (s *Session) startMetrics(ctx context.Context, config *metrics.Config, j *pipeline.Journal) {
	lostEvents := func() uint64 { return j.File.Status().LostEvents() }
	meter := metrics.NewMeter(j.Process, metrics.Recording{Now: s.Now, LostEvents: lostEvents})
	s.metrics = &metricsExport{config: config, meter: meter, done: make(chan struct{})}
	// A Journal is for one goroutine. The copy shares the file and the sites, so no debug information is read twice.
	own := *j
	s.hold(metricReader, j)
	s.spawn(s.metrics.done, func() { s.exportMetrics(ctx, &own) })
}

func (s *Session) exportMetrics(ctx context.Context, j *pipeline.Journal) {
	defer s.holds.release(metricReader)
	m := s.metrics
	for _, warning := range m.config.Warnings {
		if s.endpoint == nil || !slices.Contains(s.endpoint.Warnings, warning) { // a variable may serve both
			s.Warn(warning)
		}
	}
	if j.File.Status().Unmapped {
		s.Warn("the metrics will have values only at the exit, since the journal's file system " +
			"refuses shared mappings; set OMPTEL_OUTPUT to a folder on another")
	}
	exporter, err := metrics.Start(m.config, m.meter, s.Warn)
	if err != nil {
		s.noMetrics(err)
		return
	}
	defer exporter.Close()
	live := s.following(metricReader, m.meter.CaughtUp, func() {
		s.Warn("the metrics are too low from now on: the journal dropped events before they were counted; " +
			"raise OMPTEL_MAX_SIZE")
	})
	live.Preview = m.meter.Add
	_, _ = j.Follow(ctx, live, m.meter.AddTimed) // it fails only when ctx has ended, and Finish then says so
	m.meter.CaughtUp(s.Now())
	m.sent = exporter.Finish(ctx)
	if m.sent {
		<-s.exported
		exporter.SendExemplars(ctx)
	}
}
