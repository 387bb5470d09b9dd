// Package live is the work that Go does inside the traced program: it stores
// the sites as they appear and, given endpoints, exports traces and metrics from the
// journal while it grows. It wires stages together and uses no cgo.
package live

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/output/report"
	"omptel/internal/pipeline"
	"omptel/internal/settings"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Config is what the library knows and this package needs.
type Config struct {
	Journal      string
	Now          func() int64 // the journal's clock
	MaxSpans     int
	FlushTimeout time.Duration
	Warn         func(string)
	HoldFrom     func(position int64) // keeps a ring from dropping the chunks from there on
}

// Outcome is how a session's traces ended.
type Outcome int

// The outcomes.
const (
	Recorded Outcome = iota // nothing was to be exported
	Exported
	Warned // the user has been told what was not sent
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
	exiting  chan struct{}
	store    chan chan struct{}
	stored   chan struct{} // closed when the sites are
	exported chan struct{}
	outcome  Outcome // read after exported is closed
	cancel   context.CancelCauseFunc
}

// Start begins the background work. It touches neither the network nor the loader.
func Start(config Config) *Session {
	s := &Session{Config: config, exiting: make(chan struct{}), store: make(chan chan struct{}), stored: make(chan struct{}), exported: make(chan struct{})}
	s.holds = newHolds(config.HoldFrom)
	var ctx context.Context
	ctx, s.cancel = context.WithCancelCause(context.Background())
	dwarfUse := source.DWARFLater
	endpoint, err := otlp.FromEnvironment("")
	if err == nil {
		s.endpoint, dwarfUse = endpoint, source.DWARFIfNeeded
	} else if !otlp.Unwanted(err) {
		s.Warn("not exporting: " + err.Error())
	}
	metricsConfig := s.metricsConfig()
	if metricsConfig != nil {
		dwarfUse = source.DWARFIfNeeded
	}
	j, err := pipeline.Open(s.Journal, &s.modules, dwarfUse)
	if err == nil {
		s.RunID, s.file = j.Process.Run, j.File
	}
	if err == nil && s.Exporting() {
		ui, bad := settings.UI("")
		if bad != nil {
			s.Warn(bad.Error())
		}
		s.Overview = emitter.WayToOverview(j.Process, ui)
		s.hold(traceReader, j)
	}
	if metricsConfig != nil && err == nil {
		s.startMetrics(ctx, metricsConfig, j)
	} else if metricsConfig != nil {
		s.noMetrics(err)
	}
	if s.Exporting() || s.ExportingMetrics() {
		s.spawn(make(chan struct{}), s.keepToOneProcessor)
	}
	s.spawn(s.stored, func() {
		if err == nil {
			s.storeSites(j.Sites)
		}
	})
	s.spawn(s.exported, func() {
		switch {
		case s.endpoint == nil:
		case err != nil:
			s.notSent(0, err)
		default:
			s.export(ctx, j)
		}
	})
	return s
}

// Exporting reports whether there is an endpoint for traces.
func (s *Session) Exporting() bool { return s.endpoint != nil }

// hold is called before the program goes on, for a reader that is about to start.
func (s *Session) hold(reader int, j *pipeline.Journal) {
	if !j.File.Status().Unmapped { // else nothing is read before the exit
		s.holds.set(reader, 0)
	}
}

// live says how a reader follows the journal.
func (s *Session) live(reader int, caughtUp func(int64), overtaken func()) pipeline.Live {
	needs := func(position int64) { s.holds.set(reader, position) }
	return pipeline.Live{Now: s.Now, Exiting: s.exiting, CaughtUp: caughtUp, Needs: needs, Overtaken: overtaken}
}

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

// StoreSites returns once the sites so far are stored.
func (s *Session) StoreSites() {
	done := make(chan struct{})
	select {
	case s.store <- done:
		<-done
	case <-s.stored:
	}
}

// storeSites reads only the process's own stream, so it costs nothing for each event.
func (s *Session) storeSites(sites *source.Resolver) {
	// The pauses begin short, so that a short program's exit finds the work done.
	const shortest, longest, restPerWork = 25 * time.Millisecond, time.Second, 20
	var opened time.Time // when the modules were, or zero while they are closed
	for pause, last := shortest, false; !last; {
		var asker chan struct{}
		select {
		case asker = <-s.store:
		case <-time.After(pause):
		case <-s.exiting:
			last = true
		}
		found := sites.ResolveNew()
		began := time.Now()
		_ = sites.Store() // the command resolves what is not stored
		if found && opened.IsZero() {
			opened = began
		}
		// Sites come in bursts, and the modules stay open for the rest of one.
		if asker != nil {
			close(asker)
		} else if !last && !opened.IsZero() && time.Since(opened) > longest {
			s.modules.Close()
			debug.FreeOSMemory()
			opened = time.Time{}
		}
		// The file is written whole each time, so a program that keeps loading
		// libraries must have it written less and less often.
		if pause = min(2*pause, longest); found {
			pause = max(shortest, restPerWork*time.Since(began))
		}
	}
}

func (s *Session) export(ctx context.Context, j *pipeline.Journal) {
	defer s.holds.release(traceReader)
	for _, warning := range s.endpoint.Warnings {
		s.Warn(warning)
	}
	sender, err := s.endpoint.Sender(ctx, otlp.RetryPolicy{Exiting: s.exiting, BatchTimeout: s.FlushTimeout})
	if err != nil {
		s.notSent(0, err)
		return
	}
	if s.metrics != nil && s.metrics.config.Exemplars {
		sender.Watch = s.metrics.meter.WatchBatch
	}
	debug.SetGCPercent(70) // the spans that wait for the exit are most of the memory
	e := emitter.New(j.Process, emitter.Options{MaxSpans: s.MaxSpans, Exiting: s.exiting, Advise: report.Advise}, unheldQueue{sender, s.holds})
	if e.Sampled() {
		var result *model.Result
		overtaken := false
		if result, err = j.Follow(sender.Context(), s.live(traceReader, e.CaughtUp, func() { overtaken = true }), e.Add); err == nil {
			e.Finish(result)
			if rest := e.Rest(j.Process); overtaken || rest != nil && j.File.Status().HasDropped() {
				err = errors.New("the journal dropped events before their spans could be sent")
			} else if rest != nil {
				err = sendRest(sender.Context(), j, rest)
			}
		}
	}
	s.holds.release(traceReader)
	accepted, sendErr := sender.Close()
	if sendErr != nil {
		err = sendErr
	}
	if err != nil {
		s.notSent(accepted, err)
	} else if e.Sampled() {
		s.outcome = Exported
	}
}

// sendRest reads the journal again, for the detail that made way for the summaries.
func sendRest(ctx context.Context, j *pipeline.Journal, rest *emitter.Emitter) error {
	result, err := j.Read(ctx, rest.Add)
	if err == nil {
		rest.Finish(result)
	}
	return err
}

func (s *Session) notSent(accepted int, err error) {
	s.outcome = Warned
	what := "them all"
	if s.file != nil && s.file.Status().HasDropped() {
		what = "the part that is kept"
	}
	s.Warn(fmt.Sprintf("%v; to send %s: omptel export %s", otlp.NotSent(accepted, err), what, text.ShellWord(s.Journal)))
}

// Finish completes the work after the journal has been closed. It gives up a
// little before the flush timeout, so that there is time to say why.
func (s *Session) Finish() Outcome {
	close(s.exiting)
	margin := min(s.FlushTimeout/10, 100*time.Millisecond)
	timer := time.AfterFunc(s.FlushTimeout-margin, func() { s.cancel(errors.New("OMPTEL_FLUSH_TIMEOUT ran out")) })
	defer timer.Stop()
	<-s.exported
	if s.metrics != nil {
		<-s.metrics.done
	}
	<-s.stored
	return s.outcome
}
