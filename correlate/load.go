package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/model"
)

// loading is an image that a thread has just loaded. The runtime goes on to set
// it up, with operations that it reports like those of the call that needed it.
type loading struct {
	span *pending
	site uint32 // that call's, once an operation has shown it

	hasRead        bool     // from the device
	table          *pending // the allocation for indirect calls
	hasEnvironment bool
}

func (c *Correlator) load(t *thread, r *journal.Record) {
	c.endLoad(t)
	s := c.begin(model.Load, r)
	s.Device = r.Load().Device()
	s.Bytes = r.Load().Bytes()
	t.loading = &loading{span: s}
}

// endLoad is for a thread that has gone on to the program's own work.
func (c *Correlator) endLoad(t *thread) {
	if t.loading != nil {
		c.emit(t.loading.span)
		t.loading = nil
	}
}

// adoptByLoad takes an operation outside any region, and reports whether it is a part of a load.
func (c *Correlator) adoptByLoad(t *thread, s *pending) bool {
	l := t.loading
	if l == nil {
		return false
	}
	if s.Device != l.span.Device || l.site != 0 && l.site != s.site || !c.setsUpImage(l, s) {
		c.endLoad(t)
		return false
	}
	l.site = s.site
	l.adopt(s)
	return true
}

func (l *loading) adopt(s *pending) {
	l.span.referenced = true
	s.load = l.span
	s.Parent = l.span.ID
	s.site = 0
	s.Flags |= model.PartOfLoad
}
