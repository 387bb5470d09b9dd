// Package live is the work that Go does inside the traced program: it stores
// the sites as they appear and, given endpoints, exports traces and metrics from the
// journal while it grows. It wires stages together and uses no cgo.
package live

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"omptel/emitter/otlp"
	"omptel/internal/journal"
	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// Config is what the library knows and this package needs.
type Config struct {
	Journal      string
	Now          func() int64 // the journal's clock
	MaxSpans     int
	FlushTimeout time.Duration
	Warn         func(string)
	ShedPages    func()               // gives up the library's resident code and constants
	HoldFrom     func(position int64) // keeps a ring from dropping the chunks from there on
}

// TraceExport is what became of a session's traces.
type TraceExport int

// The ways in which that can end.
const (
	NotWanted TraceExport = iota // there was no endpoint, or the sampler declined the process
	Exported
	Incomplete // the user has been told what was not sent
)

// Session follows one journal. Start and Finish belong to one goroutine.
type Session struct {
	Config
	RunID string
	// Overview is for the closing line: where to find the export. It is "" without one.
	Overview string

	endpoint *otlp.Endpoint // of traces
	metrics  *metricsExport // nil without any
	file     *journal.File  // nil if it cannot be opened
	holds    *holds
	modules  source.Modules
	exiting  chan struct{}      // closed by Finish
	store    chan chan struct{} // takes a channel, which is closed once the sites so far are stored
	stored   chan struct{}      // closed when the last sites are stored
	exported chan struct{}      // closed when the export of traces has ended
	traces   TraceExport        // read after exported is closed
	cancel   context.CancelCauseFunc
}

// Start begins the background work. It touches neither the network nor the loader.
func Start(config Config) *Session {
	s := &Session{
		Config: config, holds: newHolds(config.HoldFrom), exiting: make(chan struct{}),
		store: make(chan chan struct{}), stored: make(chan struct{}), exported: make(chan struct{}),
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancelCause(context.Background())
	s.endpoint = s.tracesEndpoint()
	metricsConfig := s.metricsConfig()
	dwarfUse := source.DWARFLater
	if s.endpoint != nil || metricsConfig != nil {
		dwarfUse = source.DWARFIfNeeded
	}
	j, err := pipeline.Open(s.Journal, &s.modules, dwarfUse)
	if err != nil {
		if metricsConfig != nil {
			s.noMetrics(err)
		}
		if s.Exporting() {
			s.notSent(0, err)
		}
		close(s.stored)
		close(s.exported)
		return s
	}

	s.RunID = j.Process.Run
	s.file = j.File
	if metricsConfig != nil {
		s.startMetrics(ctx, metricsConfig, j)
	}
	if s.Exporting() {
		s.startTraces(ctx, j) // after the metrics, whose exemplars are its spans
	} else {
		close(s.exported)
	}
	if s.Exporting() || s.ExportingMetrics() {
		s.spawn(make(chan struct{}), s.keepToOneProcessor)
	}
	s.spawn(s.stored, func() { s.storeSites(j.Sites) })
	return s
}

// spawn closes done when the work has ended. A panic ends only that work.
func (s *Session) spawn(done chan struct{}, work func()) {
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				s.Warn(fmt.Sprintf("internal error: %v; the journal is still being written", cause))
			}
		}()
		work()
	}()
}

// keepToOneProcessor lasts until the exit. On one processor, the garbage
// collector and the encoding cannot take a second core from the program.
func (s *Session) keepToOneProcessor() {
	processors := runtime.GOMAXPROCS(1)
	<-s.exiting
	runtime.GOMAXPROCS(processors)
}

// Finish completes the work after the journal has been closed. It gives up a
// little before the flush timeout, so that there is time to say why.
func (s *Session) Finish() TraceExport {
	close(s.exiting)
	margin := min(s.FlushTimeout/10, 100*time.Millisecond)
	timer := time.AfterFunc(s.FlushTimeout-margin, func() { s.cancel(flushTimeoutError{}) })
	defer timer.Stop()
	<-s.exported
	if s.metrics != nil {
		<-s.metrics.done
	}
	<-s.stored
	return s.traces
}

// flushTimeoutError is a timeout to the transport too, which then says that the receiver does not answer.
type flushTimeoutError struct{}

func (flushTimeoutError) Error() string { return "OMPTEL_FLUSH_TIMEOUT ran out" }
func (flushTimeoutError) Unwrap() error { return context.DeadlineExceeded }
