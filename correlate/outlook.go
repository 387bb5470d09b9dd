package correlate

import (
	"slices"
	"time"

	"omptel/internal/model"
)

// outlook says where the device work that has not been handed on can lie. Finding
// out visits every thread and held span, so one answer serves at least as many spans.
func (c *Correlator) outlook() *model.Outlook {
	if c.outlookUses--; c.outlookUses <= 0 {
		c.renewOutlook()
	}
	return c.lastOutlook
}

func (c *Correlator) renewOutlook() {
	const leastUses, slack = 1024, int64(time.Millisecond) // threads' clocks differ a little
	o := &model.Outlook{Settled: c.End - slack}
	for _, t := range c.threads {
		for _, s := range t.open {
			if s.awaited != nil { // the device will say when it ran
				o.Settled = min(o.Settled, s.Start)
			} else if s.OnDevice() {
				o.Running = append(o.Running, max(s.Start, 0)) // as it will be cut, after a lead-in
			}
		}
	}
	for _, s := range c.timing.held {
		if s.Kind.IsDeviceWork() {
			o.Settled = min(o.Settled, s.Start)
		}
	}
	slices.Sort(o.Running)
	c.lastOutlook, c.outlookUses = o, leastUses+len(c.threads)+len(c.timing.held)
}
