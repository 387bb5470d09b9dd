package correlate

import (
	"slices"
	"time"

	"omptel/internal/model"
	"omptel/internal/source"
)

// progress tells the sink how far the stream has got, by the markers that model.Kind.IsProgress names.
type progress struct {
	clock          int64 // the latest End that the sink has been given
	untilWatermark int   // how many more spans come before the next watermark
}

// watermarkEvery is the fewest spans between two watermarks.
const watermarkEvery = 1024

// noKey is the key of those markers, which belong to no site.
var noKey = &model.Key{Site: new(source.Site)}

// send gives the sink a span, and the markers that are due before and after it.
func (c *Correlator) send(s *pending) {
	p := &c.progress
	p.clock = max(p.clock, s.End)
	if c.End-p.clock > model.MaxClockLag {
		c.sendMarker(model.Span{Kind: model.Tick, Detail: &noDetail})
	}
	if s.followsRange && s.Parent != 0 {
		c.sendMarker(model.Span{Kind: model.RangePassed, Parent: s.Parent, Detail: &noDetail})
	}
	c.sink(&s.Span)
	p.untilWatermark--
	if p.untilWatermark <= 0 {
		c.sendMarker(model.Span{Kind: model.Settled, Detail: &model.Detail{Watermark: c.watermark()}})
		// Making one visits every thread and held span, so it serves at least as many spans.
		p.untilWatermark = watermarkEvery + len(c.threads) + len(c.timing.held)
	}
}

// sendMarker completes a marker, and gives it the journal's time.
func (c *Correlator) sendMarker(marker model.Span) {
	s := c.memory.spans.take()
	s.Span = marker
	s.Start, s.End = c.End, c.End
	s.Device, s.SourceDevice = model.NoDevice, model.NoDevice
	s.Key = noKey
	c.progress.clock = max(c.progress.clock, c.End)
	c.sink(&s.Span)
	c.memory.spans.put(s)
}

// watermark says where the device work that has not been handed on can lie.
func (c *Correlator) watermark() *model.Watermark {
	const slack = int64(time.Millisecond) // threads' clocks differ a little
	w := &model.Watermark{Settled: c.End - slack}
	for _, t := range c.threads {
		for _, s := range t.open {
			if s.awaited != nil { // the device will say when it ran
				w.Settled = min(w.Settled, s.Start)
			} else if s.OnDevice() {
				w.Running = append(w.Running, max(s.Start, 0)) // no span is handed on with an earlier start
			}
		}
	}
	for _, s := range c.timing.held {
		if s.Kind.IsDeviceWork() {
			w.Settled = min(w.Settled, s.Start)
		}
	}
	slices.Sort(w.Running)
	return w
}
