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
	unmapped, exiting := j.File.Status().Unmapped, live.Exiting
	// Reading ahead may wait until the exit. A ring would meanwhile drop what this reader still needs.
	if p.correlator.Preview = live.Preview; live.Preview == nil && !j.File.IsRing() {
		p.readAhead(ctx, func(reader *journal.Reader) bool {
			select {
			case <-time.After(200 * time.Millisecond):
			case <-exiting:
				time.Sleep(time.Millisecond)
			case <-ctx.Done():
			}
			reader.ReadUntil(live.Now())
			return true
		})
	}
	// A program that does not offload is looked at less and less often.
	shortest, longest := 50*time.Millisecond, time.Second
	if j.File.IsRing() && live.Needs != nil && !unmapped {
		shortest, longest = 10*time.Millisecond, 50*time.Millisecond // the program waits if the ring fills in between
		p.onProgress = func() { live.Needs(p.reader.NeededFrom()) }
	}
	for pause := shortest; !p.correlator.Closed; {
		select {
		case <-time.After(pause):
		case <-live.Exiting:
			live.Exiting, shortest, longest = nil, time.Millisecond, time.Millisecond
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		// Unmapped slots are invisible until the close, so nothing is certain before it.
		if unmapped && live.Exiting != nil {
			continue
		}
		before := p.correlator.Events
		limit := p.reader.ReadUntil(live.Now())
		if err := p.drain(ctx); err != nil {
			return nil, err
		}
		if p.onProgress(); p.reader.Overtaken() && live.Overtaken != nil {
			live.Overtaken()
			live.Overtaken = nil
		}
		if pause = min(2*pause, longest); p.correlator.Events > before {
			pause = shortest
		}
		if !p.correlator.Closed {
			live.CaughtUp(limit)
		}
	}
	return p.finish(), nil
}
