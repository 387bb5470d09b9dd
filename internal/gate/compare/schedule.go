package compare

import (
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// exactCounts returns a site's metric on both sides, and whether those can be held against each other.
func (c *comparison) exactCounts(p pair, m baseline.Metric) (d Delta, exact bool) {
	d = Delta{m, value(p.base, m), value(p.next, m)}
	if m != baseline.Kernels && c.becameParallel(p) {
		d.New = max(d.Base, p.next.Seen[m]) // less may be luck
	}
	return d, m == baseline.Kernels || !c.dependsOnSchedule(p)
}

// becameParallel is true for a site that now depends on the schedule, if no region of the base could overlap another.
// Overlap only saves copies, so no schedule of the same work exceeds the base's counts.
func (c *comparison) becameParallel(p pair) bool {
	return c.base.CopySizes == nil && c.next.CopySizes != nil && c.next.Observed &&
		p.next != nil && p.next.Scheduled && (p.base == nil || !p.base.Scheduled)
}

// dependsOnSchedule is true whichever side saw the sharing, and where only the two together show it.
func (c *comparison) dependsOnSchedule(p pair) bool {
	if c.swapped == nil {
		c.swapped = c.findSwapped()
	}
	return p.scheduled() && !c.becameParallel(p) || c.swapped[p.next]
}

// findSwapped finds sharing that neither run shows. If one region holds a
// mapping across all the others that use it, only that one allocates it. When
// another holds it in the next run, each region of one site allocates more,
// and each of another site allocates less.
func (c *comparison) findSwapped() map[*baseline.Site]bool {
	swapped := map[*baseline.Site]bool{}
	if c.base.CopySizes == nil || c.next.CopySizes == nil {
		return swapped // a side has no regions that may overlap
	}
	var gained, lost uint64
	gains, losses := map[*baseline.Site]uint64{}, map[*baseline.Site]uint64{}
	for _, p := range c.pairs {
		if p.base == nil || p.next == nil || p.base.Count != p.next.Count || p.base.Count == 0 ||
			!p.scheduled() && c.next.Observed && !p.next.MayHideSharing {
			continue
		}
		// A side that depends on the schedule has no counts, so all that the other side allocates is in question.
		before, now, regions := value(p.base, baseline.AllocBytes), value(p.next, baseline.AllocBytes), p.base.Count
		if now > before {
			gains[p.next] = (now - before) / regions
		} else if now < before {
			losses[p.next] = (before - now) / regions
		}
		gained, lost = gained+gains[p.next], lost+losses[p.next]
	}
	for site, bytes := range gains {
		swapped[site] = lost > 0 && bytes <= lost
	}
	for site, bytes := range losses {
		swapped[site] = gained > 0 && bytes <= gained
	}
	return swapped
}

// peakIsExact is false if a peak counts memory that, in the other run, a region may have found mapped.
func (c *comparison) peakIsExact() bool {
	for program, now := range c.next.Peaks {
		// A thread that is not OpenMP's leaves a run in which it overlapped the first one no peak at all.
		if before, known := c.base.Peaks[program]; known && (before == 0) != (now == 0) && slices.ContainsFunc(c.pairs, c.dependsOnSchedule) {
			return false
		}
	}
	return !slices.ContainsFunc(c.pairs, func(p pair) bool {
		before, now := value(p.base, baseline.PeakBytes) > 0, value(p.next, baseline.PeakBytes) > 0
		// Where one thread happened to take all of a site's work, its memory counts in that run alone.
		return c.dependsOnSchedule(p) && (before || now) ||
			before != now && p.base != nil && p.next != nil && p.next.MayHideSharing && c.base.Overlapping && c.next.Overlapping
	})
}

// checkScheduled gates the sites whose counts vary on what does not: the sizes of the arrays that they map.
func (c *comparison) checkScheduled() {
	var sites []*baseline.Site
	for _, p := range c.pairs {
		if p.next != nil && c.dependsOnSchedule(p) {
			sites = append(sites, p.next)
		}
	}
	if len(sites) == 0 {
		return
	}
	for _, m := range []baseline.Metric{baseline.H2DBytes, baseline.D2HBytes, baseline.AllocBytes} {
		c.checkSizes(m, sites)
	}
	c.note("Copies and allocations depend on the schedule at %s. There, launches and the sizes of arrays are compared, and counts only with budgets.",
		firstLabels(sites))
}

// checkSizes reports the sites that have an array of a size that no schedule of the base can give.
func (c *comparison) checkSizes(m baseline.Metric, sites []*baseline.Site) {
	before := c.base.CopySizes
	if before == nil || m == baseline.AllocBytes && before[m] == nil {
		return
	}
	var added []uint64
	d := Delta{"distinct_" + m, sum(before[m]), 0}
	for _, size := range c.next.CopySizes[m] {
		if c.isNewSize(m, size, sites) {
			added = append(added, size)
		} else if !slices.Contains(before[m], size) {
			continue
		}
		d.New += size
	}
	if len(added) == 0 || d.New <= d.Base+c.config.allowance(m, d.Base) {
		return
	}
	if !c.next.Observed { // a file does not say which site has a size
		c.change(&c.Regressions, nil, reasonGrew).add(d)
		return
	}
	for _, site := range sites {
		if slices.ContainsFunc(site.SeenSizes[m], func(size uint64) bool { return slices.Contains(added, size) }) {
			c.change(&c.Regressions, site, reasonGrew).add(d)
		}
	}
}

func (c *comparison) isNewSize(m baseline.Metric, size uint64, sites []*baseline.Site) bool {
	before, has := c.base.CopySizes, slices.Contains[[]uint64]
	if has(before[m], size) || has(c.next.CopySizes[baseline.SectionBytes], size) ||
		len(before[m]) >= baseline.MostSizes && size < before[m][0] { // the list has only the largest
		return false
	}
	// The map type of whichever region holds an array decides which way it is copied, if at all.
	known := has(before[baseline.H2DBytes], size) || has(before[baseline.D2HBytes], size) || has(before[baseline.AllocBytes], size)
	if before[baseline.AllocBytes] == nil { // format 1 does not list what was only allocated
		known = known || slices.ContainsFunc(sites, func(s *baseline.Site) bool {
			return has(s.SeenSizes[baseline.AllocBytes], size) && !has(s.SeenSizes[baseline.H2DBytes], size) && !has(s.SeenSizes[baseline.D2HBytes], size)
		}) || slices.ContainsFunc(c.pairs, func(p pair) bool {
			return p.base != nil && c.dependsOnSchedule(p) &&
				value(p.base, baseline.AllocBytes) >= max(value(p.base, baseline.H2DBytes), value(p.base, baseline.D2HBytes))+size*max(p.base.Count, 1)
		})
	}
	// So a new direction is certain only if no site that may hold the array does without it.
	return !known || m != baseline.AllocBytes && !slices.ContainsFunc(c.pairs, func(p pair) bool {
		return p.next != nil && !has(p.next.SeenSizes[m], size) && (c.dependsOnSchedule(p) || has(p.next.SeenSizes[baseline.AllocBytes], size))
	})
}

// firstLabels names the first few places, and counts the others.
func firstLabels(sites []*baseline.Site) string {
	const most = 3
	var labels []string
	seen := map[string]bool{}
	for _, site := range sites {
		if label := site.Label(); !seen[label] {
			seen[label], labels = true, append(labels, label)
		}
	}
	return text.FirstFew(labels, most)
}

func sum(values []uint64) (total uint64) {
	for _, v := range values {
		total += v
	}
	return total
}
