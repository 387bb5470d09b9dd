// Package trace is the one pipeline from a journal to located spans, for live
// export and for the command alike: read, correlate, locate. It imports those
// stages and origin, and none of the stages that consume spans.
package pipeline

import (
	"context"
	"time"

	"omptel/correlate"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Place is a site that stands for every address with its file, function and line.
type Place struct {
	*source.Site
	Index int // counts from 0 within a process
}

// Sink takes a span and its place. It may keep the place but not the span.
type Sink func(*correlate.Span, *Place)

// Process is one journal on its way through the pipeline. Only Locator may be
// used by a second goroutine.
type Process struct {
	model.Process
	File    *journal.File
	Locator *source.Locator
	// Progress, if set, is told now and then how many more bytes have been read.
	Progress func(int64)

	// These are set once the journal has been read.
	correlate.Summary
	journal.Status
	Damage   []string
	InFlight []Open // the first few spans that never ended

	numbered []*Place // by the journal's number, for the small ones
	places   map[source.Frame]*Place
	entries  map[entryKey][]correlate.Opening
}

// Open is a span that never ended.
type Open struct {
	Kind  correlate.Kind
	Place *Place
	TID   uint32
}

type entryKey struct {
	tid   uint32
	place int
}

// OpenJournal prepares a journal for reading.
func OpenJournal(path string, modules *source.Modules, effort source.Effort) (*Process, error) {
	file, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	return &Process{
		Process: model.Of(file.Facts), File: file, Locator: source.New(file, modules, effort),
		places: map[source.Frame]*Place{}, entries: map[entryKey][]correlate.Opening{},
	}, nil
}

// Close stores the sites, where the folder allows it, and closes the journal.
func (p *Process) Close() {
	_ = p.Locator.Store()
	_ = p.File.Close()
}

// Complete reports whether the process is known to have ended in good order.
func (p *Process) Complete() bool { return p.Finalized && p.Closed && len(p.Damage) == 0 }

// LostEvents is how many events the recorder could not keep.
func (p *Process) LostEvents() uint64 { return p.Lost + p.Late }

// Live is what Follow needs to know about a process that is still running.
type Live struct {
	Now     func() int64    // the journal's clock
	Exiting <-chan struct{} // closed once the journal is
	// CaughtUp is called when no later span can have been seen before the given time.
	CaughtUp func(int64)
}

// Follow is Read for a journal that is being written. It returns after the
// journal's close, having passed on just what Read would.
func (p *Process) Follow(ctx context.Context, live Live, sink Sink) error {
	reader, c := p.File.Follow(), correlate.New(func(s *correlate.Span) { p.pass(s, sink) })
	unmapped := p.File.Status().Unmapped
	for pause := 50 * time.Millisecond; !c.Closed; {
		select {
		case <-time.After(pause):
		case <-live.Exiting:
			live.Exiting, pause = nil, time.Millisecond
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// Unmapped slots are invisible until the close, so nothing is certain before it.
		if unmapped && live.Exiting != nil {
			continue
		}
		limit := reader.ReadUntil(live.Now())
		if err := p.drain(ctx, reader, c); err != nil {
			return err
		}
		if !c.Closed {
			live.CaughtUp(limit)
		}
	}
	p.finish(reader, c)
	return nil
}

func (p *Process) drain(ctx context.Context, reader *journal.Reader, c *correlate.Correlator) error {
	for n := 0; !c.Closed; n++ {
		if n&0xfff == 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if p.Progress != nil {
				p.Progress(reader.Consumed())
			}
		}
		e := reader.Next()
		if e == nil {
			break
		}
		if e.Type == journal.Module || e.Type == journal.Site {
			p.Locator.Add(e)
		}
		c.Add(e)
	}
	return nil
}

func (p *Process) finish(reader *journal.Reader, c *correlate.Correlator) {
	c.Finish()
	p.Summary, p.Status = c.Summary, p.File.Status()
	// A thread may finish a record while another closes the journal.
	for c.Closed && reader.Next() != nil {
		p.Late++
	}
	p.Damage = reader.Damage()
}

func (p *Process) pass(s *correlate.Span, sink Sink) {
	place := p.Place(s.Site)
	p.refine(s, place)
	sink(s, place)
}
