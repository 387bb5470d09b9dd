package otlp

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"omptel/internal/text"
)

// The queue of live export holds all that the default span limit sends before
// the exit, so a slow collector does not hold up the reading of the journal.
const (
	liveQueueBytes = 16 << 20
	liveJoinBytes  = 1 << 20
)

// destination is a collector or a file.
type destination interface {
	// deliver returns an error if there is no point in going on.
	deliver(context.Context, request) (accepted int, err error)
	// close returns an error unless all that was delivered was accepted.
	close() error
}

// Batch is the spans of one request.
type Batch struct {
	Spans *pb.ResourceSpans // with one scope
	Note  any               // for Watch
}

type batch struct {
	spans Batch
	first bool
}

// Sender encodes batches on one goroutine, and delivers them on another. Its
// methods belong to a third.
type Sender struct {
	// Watch may be set before the first batch. It is shown each batch, and the function
	// that it returns is called if the destination accepts all of that.
	Watch func(Batch) (onAccepted func())

	to      destination
	ctx     context.Context
	stop    context.CancelCauseFunc
	batches chan batch
	queue   *queue
	workers sync.WaitGroup
	dropped bool // a batch came after the sender had given up

	// Read after the workers have ended.
	accepted              int
	encodeErr, deliverErr error
}

func newSender(ctx context.Context, to destination, live bool) *Sender {
	s := &Sender{to: to, batches: make(chan batch), queue: newQueue(0, 0)}
	if live {
		s.queue = newQueue(liveQueueBytes, liveJoinBytes)
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.spawn(&s.encodeErr, s.encode)
	s.spawn(&s.deliverErr, s.deliver)
	return s
}

// Context ends when the sender has given up.
func (s *Sender) Context() context.Context { return s.ctx }

// Send queues a batch. It does not wait for the destination; WaitForRoom does.
func (s *Sender) Send(spans Batch) { s.enqueue(batch{spans, false}) }

// SendFirst queues a batch ahead of those that Send has queued.
func (s *Sender) SendFirst(spans Batch) { s.enqueue(batch{spans, true}) }

func (s *Sender) enqueue(b batch) {
	select {
	case s.batches <- b:
	case <-s.ctx.Done():
		s.dropped = true
	}
}

// WaitForRoom waits while the queue is full. It returns false if interrupt is closed first.
func (s *Sender) WaitForRoom(interrupt <-chan struct{}) bool {
	for s.queue.full() && s.ctx.Err() == nil {
		select {
		case <-s.queue.popped:
		case <-s.ctx.Done():
		case <-interrupt:
			return false
		}
	}
	return true
}

// Close waits for the last batch. It returns how many spans were accepted, and
// an error unless that is all of them.
func (s *Sender) Close() (accepted int, err error) {
	close(s.batches)
	s.workers.Wait()
	err = cmp.Or(s.encodeErr, s.deliverErr, s.to.close())
	if err == nil && s.dropped {
		err = context.Cause(s.ctx)
	}
	s.stop(nil)
	return s.accepted, err
}

// NotSent says how far an export came before an error.
func NotSent(accepted int, err error) error {
	if accepted == 0 {
		return fmt.Errorf("no spans were sent: %w", err)
	}
	return fmt.Errorf("only %s of the spans were sent: %w", text.Count(uint64(accepted)), err)
}

func (s *Sender) spawn(err *error, work func() error) {
	s.workers.Go(func() {
		defer func() {
			// This may be the traced program's process, which must live on.
			if cause := recover(); cause != nil {
				*err = fmt.Errorf("internal error: %v", cause)
			}
			if *err != nil {
				s.stop(*err)
			}
		}()
		*err = work()
	})
}

func (s *Sender) encode() error {
	defer s.queue.close()
	for b := range s.batches {
		data, err := proto.Marshal(&traceRequest{ResourceSpans: []*pb.ResourceSpans{b.spans.Spans}})
		if err != nil {
			return err
		}
		r := request{data: data, spans: len(b.spans.Spans.ScopeSpans[0].Spans)}
		if s.Watch != nil {
			r.onAccepted = []func(){s.Watch(b.spans)}
		}
		s.queue.push(r, b.first)
	}
	return nil
}

func (s *Sender) deliver() error {
	for r, ok := s.queue.pop(); ok; r, ok = s.queue.pop() {
		accepted, err := s.to.deliver(s.ctx, r)
		s.accepted += accepted
		if err != nil {
			return err
		}
		if accepted == r.spans { // a collector does not say which spans it rejected
			for _, call := range r.onAccepted {
				call()
			}
		}
	}
	return nil
}
