package compare

import (
	"slices"
	"strings"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// exactCounts returns a site's metric on both sides, and whether those can be held against each other.
func (c *comparison) exactCounts(p pair, m baseline.Metric) (d Delta, exact bool) {
	d = Delta{m, value(p.base, m), value(p.next, m)}
	if m != baseline.Kernels && p.scheduled() {
		if !c.becameScheduled(p) {
			return d, false
		}
		d.New = max(d.Base, p.next.Seen[m]) // less may be luck
	}
	return d, true
}

// becameScheduled reports whether a site's exact counts in the base still bound
// what was seen of it. Two single regions can share a mapping unnoticed, so the
// counts of such a site are not known to be exact.
func (c *comparison) becameScheduled(p pair) bool {
	return c.next.Observed && p.next != nil &&
		(p.base == nil || !p.base.Scheduled && (p.base.Count > 1 || c.base.CopySizes == nil))
}

// checkScheduled gates the sites whose counts vary on what does not: which sizes are copied at all.
func (c *comparison) checkScheduled() {
	var labels []string
	for _, p := range c.pairs {
		if !p.scheduled() || p.next == nil {
			continue
		}
		labels = append(labels, p.next.Label())
		if c.becameScheduled(p) {
			continue // judge has compared its counts
		}
		for _, m := range []baseline.Metric{baseline.H2DBytes, baseline.D2HBytes} {
			before, now, own := c.base.CopySizes[m], c.next.CopySizes[m], p.next.SeenSizes[m]
			site := p.next
			if !c.next.Observed {
				own, site = now, nil
			}
			d := Delta{"distinct_" + m, sum(before), sum(now)}
			if c.base.CopySizes != nil && d.New > d.Base+c.config.allowance(m, d.Base) &&
				slices.ContainsFunc(own, func(size uint64) bool { return !slices.Contains(before, size) }) {
				if change := c.change(&c.Regressions, site, reasonGrew); !slices.Contains(change.Metrics, d) {
					change.add(d)
				}
			}
		}
	}
	if len(labels) > 0 {
		c.note("Copies and allocations depend on the schedule at %s. There, launches and the sizes copied are compared, and the rest only with budgets.",
			text.Shorten(strings.Join(slices.Compact(labels), ", "), 400))
	}
}

func sum(values []uint64) (total uint64) {
	for _, v := range values {
		total += v
	}
	return total
}
