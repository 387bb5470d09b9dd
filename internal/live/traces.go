package live

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/pipeline"
	"omptel/internal/settings"
	"omptel/internal/text"
)

// tracesEndpoint is nil if no traces are to be sent.
func (s *Session) tracesEndpoint() *otlp.Endpoint {
	endpoint, err := otlp.FromEnvironment("")
	if err != nil && !otlp.Unwanted(err) {
		s.Warn("not exporting: " + err.Error())
	}
	return endpoint
}

// Exporting reports whether there is an endpoint for traces.
func (s *Session) Exporting() bool { return s.endpoint != nil }

func (s *Session) startTraces(ctx context.Context, j *pipeline.Journal) {
	ui, err := settings.UI("")
	if err != nil {
		s.Warn(err.Error())
	}
	s.Overview = emitter.WayToOverview(j.Process, ui)
	s.hold(traceReader, j)
	s.spawn(s.exported, func() { s.exportTraces(ctx, j) })
}

func (s *Session) exportTraces(ctx context.Context, j *pipeline.Journal) {
	defer s.holds.release(traceReader)
	for _, warning := range s.endpoint.Warnings {
		s.Warn(warning)
	}
	retries := otlp.RetryPolicy{Exiting: s.exiting, Warn: s.Warn, BatchTimeout: s.FlushTimeout}
	sender, err := s.endpoint.Sender(ctx, retries)
	if err != nil {
		s.notSent(0, err)
		return
	}
	if s.metrics != nil && s.metrics.config.Exemplars {
		sender.Watch = s.metrics.meter.WatchBatch
	}
	debug.SetGCPercent(70) // the spans that wait for the exit are most of the memory
	options := emitter.Options{MaxSpans: s.MaxSpans, Exiting: s.exiting}
	e := emitter.New(j.Process, options, unheldQueue{sender, s.holds})
	if e.Sampled() {
		err = s.emit(sender.Context(), j, e)
	}
	s.holds.release(traceReader)
	accepted, sendErr := sender.Close()
	if sendErr != nil {
		err = sendErr
	}
	if err != nil {
		s.notSent(accepted, err)
	} else if e.Sampled() {
		s.traces = Exported
	}
}

// emit gives an emitter the spans as the journal grows, and returns after the journal's close.
func (s *Session) emit(ctx context.Context, j *pipeline.Journal, e *emitter.Emitter) error {
	overtaken := false
	result, err := j.Follow(ctx, s.following(traceReader, e.CaughtUp, func() { overtaken = true }), e.Add)
	if err != nil {
		return err
	}
	e.Finish(result)
	rest := e.Rest(j.Process)
	if overtaken || rest != nil && j.File.Status().HasDropped() {
		return errors.New("the journal dropped events before their spans could be sent")
	}
	if rest == nil {
		return nil
	}
	// A second reading is for the detail that made way for the summaries.
	if result, err = j.Read(ctx, rest.Add); err == nil {
		rest.Finish(result)
	}
	return err
}

func (s *Session) notSent(accepted int, err error) {
	s.traces = Incomplete
	what := "them all"
	if s.file != nil && s.file.Status().HasDropped() {
		what = "the part that is kept"
	}
	remedy := fmt.Sprintf("to send %s: omptel export %s", what, text.ShellWord(s.Journal))
	s.Warn(fmt.Sprintf("%v; %s", otlp.NotSent(accepted, err), remedy))
}
