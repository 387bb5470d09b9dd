package pipeline

import (
	"context"
	"math"
	"time"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// Live is what Follow needs to know about a process that is still running.
type Live struct {
	Now     func() int64    // the journal's clock
	Exiting <-chan struct{} // closed once the journal is
	// CaughtUp is called when every span has been passed on that the journal gives before the given time.
	CaughtUp func(int64)
	// Preview is for a reader that must stay current; see correlate.Correlator's. Follow then
	// gives up on a device's record that is extremely late, where Read would look ahead for it.
	Preview model.Sink
	// These two, if set, are for a ring. Needs is told from which position on chunks are still to be
	// read. Overtaken is called once, if the ring drops some all the same.
	Needs     func(position int64)
	Overtaken func()
}

// NothingNeeded is a position after all others.
const NothingNeeded = math.MaxInt64

// Follow is Read for a journal that is being written. It returns after the
// journal's close, having passed on just what Read would.
func (j *Journal) Follow(ctx context.Context, live Live, sink model.Sink) (*model.Result, error) {
	p := j.newPass(j.File.Follow(), sink)
	p.correlator.Preview = live.Preview
	// Reading ahead may wait until the exit. A ring would meanwhile drop what this reader still needs.
	if live.Preview == nil && !j.File.IsRing() {
		p.readAhead(ctx, func(reader *journal.Reader) bool {
			live.readMore(ctx, reader)
			return true
		})
	}
	unmapped := j.File.Status().Unmapped
	pace := newPace(50*time.Millisecond, time.Second, live.Exiting)
	if j.File.IsRing() && live.Needs != nil && !unmapped {
		// The program waits if the ring fills in between.
		pace = newPace(10*time.Millisecond, 50*time.Millisecond, live.Exiting)
		p.onProgress = func() { live.Needs(p.reader.NeededFrom()) }
	}
	for !p.correlator.Closed {
		if err := pace.wait(ctx); err != nil {
			return nil, err
		}
		// Unmapped slots are invisible until the close, so nothing is certain before it.
		if unmapped && pace.exiting != nil {
			continue
		}
		before := p.correlator.Events
		limit := p.reader.ReadUntil(live.Now())
		if err := p.drain(ctx); err != nil {
			return nil, err
		}
		p.onProgress()
		if p.reader.Overtaken() && live.Overtaken != nil {
			live.Overtaken()
			live.Overtaken = nil
		}
		pace.adapt(p.correlator.Events > before)
		if !p.correlator.Closed {
			live.CaughtUp(limit)
		}
	}
	return p.finish(), nil
}

// readMore waits a little, and gives a reader that has run dry what has been written since.
func (l *Live) readMore(ctx context.Context, reader *journal.Reader) {
	select {
	case <-time.After(200 * time.Millisecond):
	case <-l.Exiting:
		time.Sleep(time.Millisecond)
	case <-ctx.Done():
	}
	reader.ReadUntil(l.Now())
}

// pace is how often a growing journal is looked at: less and less often while
// the program does not offload, and all the time once it exits.
type pace struct {
	pause, shortest, longest time.Duration
	exiting                  <-chan struct{} // nil once it has been closed
}

func newPace(shortest, longest time.Duration, exiting <-chan struct{}) pace {
	return pace{pause: shortest, shortest: shortest, longest: longest, exiting: exiting}
}

func (p *pace) wait(ctx context.Context) error {
	select {
	case <-time.After(p.pause):
	case <-p.exiting:
		*p = newPace(time.Millisecond, time.Millisecond, nil)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

func (p *pace) adapt(foundEvents bool) {
	if foundEvents {
		p.pause = p.shortest
	} else {
		p.pause = min(2*p.pause, p.longest)
	}
}
