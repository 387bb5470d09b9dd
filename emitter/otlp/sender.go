package otlp

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	sdk "go.opentelemetry.io/otel/sdk/trace"

	"omptel/internal/text"
)

// RetryPolicy says how long a sender tries when a batch fails for a reason that may pass.
type RetryPolicy struct {
	// The sender tries for ever until this is closed. A nil one is never closed.
	ForeverUntil <-chan struct{}
	// After that it gives up at once if nothing listens, and otherwise when a
	// batch has taken this long.
	Timeout time.Duration
}

// Sender uploads batches in order on a goroutine of its own. Send and Close
// belong to one other goroutine.
type Sender struct {
	exporter sdk.SpanExporter
	endpoint *Endpoint // nil for a file
	policy   RetryPolicy
	ctx      context.Context
	fail     context.CancelCauseFunc
	batches  chan []sdk.ReadOnlySpan
	done     chan struct{}

	// Written by the goroutine, and read after done is closed.
	accepted, rejected int
	rejection          string
	err                error
}

// Sender returns a sender to the endpoint, which stops when ctx ends.
func (e *Endpoint) Sender(ctx context.Context, policy RetryPolicy) (*Sender, error) {
	exporter, err := otlptrace.New(ctx, e.client())
	if err != nil {
		return nil, fmt.Errorf("%s: %s", e, e.redact(err.Error()))
	}
	return newSender(ctx, exporter, e, policy), nil
}

func newSender(ctx context.Context, exporter sdk.SpanExporter, endpoint *Endpoint, policy RetryPolicy) *Sender {
	s := &Sender{
		exporter: exporter, endpoint: endpoint, policy: policy,
		batches: make(chan []sdk.ReadOnlySpan), done: make(chan struct{}),
	}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	go s.run()
	return s
}

// Context ends when the sender has given up.
func (s *Sender) Context() context.Context { return s.ctx }

// Send waits until the previous batch is delivered, or the sender has given up.
func (s *Sender) Send(batch []sdk.ReadOnlySpan) {
	select {
	case s.batches <- batch:
	case <-s.done:
	}
}

// Close waits for the last batch. It returns how many spans were accepted, and
// an error unless that is all of them.
func (s *Sender) Close() (accepted int, err error) {
	close(s.batches)
	<-s.done
	err = s.err
	s.fail(nil)
	_ = s.exporter.Shutdown(s.ctx)
	if err == nil && s.rejected > 0 {
		err = fmt.Errorf("%s rejected %s: %s", s.endpoint, text.Plural(s.rejected, "span"), s.rejection)
	}
	return s.accepted, err
}

// NotSent says how far an export came before an error.
func NotSent(accepted int, err error) error {
	if accepted == 0 {
		return fmt.Errorf("no spans were sent: %w", err)
	}
	return fmt.Errorf("only %s of the spans were sent: %w", text.Count(uint64(accepted)), err)
}

func (s *Sender) run() {
	defer close(s.done)
	defer func() {
		// This may be the traced program's process, which must live on.
		if cause := recover(); cause != nil {
			s.err = fmt.Errorf("internal error: %v", cause)
			s.fail(s.err)
		}
	}()
	for batch := range s.batches {
		if err := s.deliver(batch); err != nil {
			s.err = err
			s.fail(err)
			return
		}
	}
}

// limited reports whether the time for trying for ever is over.
func (s *Sender) limited() bool {
	select {
	case <-s.policy.ForeverUntil:
		return true
	default:
		return false
	}
}

func (s *Sender) deliver(batch []sdk.ReadOnlySpan) error {
	if s.endpoint == nil {
		s.accepted += len(batch)
		return s.exporter.ExportSpans(s.ctx, batch)
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	go func() {
		select {
		case <-s.policy.ForeverUntil:
			defer time.AfterFunc(s.policy.Timeout, cancel).Stop()
			<-ctx.Done()
		case <-ctx.Done():
		}
	}()

	last := failure{message: "it does not answer"}
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 2*time.Second) {
		limited := s.limited()
		err := s.exporter.ExportSpans(ctx, batch)
		if err == nil {
			s.accepted += len(batch)
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		if last = s.endpoint.classify(err); last.answered {
			rejected := min(max(last.rejected, 0), len(batch))
			s.accepted, s.rejected, s.rejection = s.accepted+len(batch)-rejected, s.rejected+rejected, last.message
			return nil
		}
		if !last.retry || last.unreachable && limited {
			break
		}
		// Ranks that failed together should not all return together.
		limit := s.policy.ForeverUntil
		if limited || last.wait > 0 {
			limit = nil
		}
		select {
		case <-time.After(max(last.wait, pause/2+rand.N(pause/2))):
		case <-limit:
		case <-ctx.Done():
		}
	}
	return fmt.Errorf("%s: %s", s.endpoint, last.message)
}
