package compare

import (
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
	"omptel/internal/text"
)

// exactCounts returns a site's metric on both sides, and whether those can be held against each other.
// Where the schedule decides the counts, they can only if the new one is beyond all that the base's schedules give.
func (c *comparison) exactCounts(p pair, m baseline.Metric) (d Delta, exact bool) {
	d = Delta{m, value(p.base, m), value(p.next, m)}
	if m == baseline.Kernels || !c.dependsOnSchedule(p) {
		return d, true
	}
	if p.next == nil {
		return d, false
	}
	if hasMost(p) {
		d = Delta{m, p.base.Most[m], p.next.Most[m]}
		return d, d.New > d.Base
	}
	d.New = max(d.New, p.next.Seen[m])
	if !c.next.Observed && p.next.Scheduled {
		d.New = p.next.Most[m]
	}
	if p.base != nil && p.base.Scheduled {
		d.Base = p.base.Most[m]
	}
	spared, bounded := c.sparedByChance(p, m)
	return d, bounded && d.New > d.Base+spared
}

// hasMost reports whether both sides know the most that any schedule gives, which is the same in every run.
func hasMost(p pair) bool { return p.base != nil && p.base.Most != nil && p.next.Most != nil }

// sparedByChance is for a site without a Most. It returns how much of a metric its regions in the base
// may have been spared, had each found all the arrays mapped that the regions of the other sites allocate.
func (c *comparison) sparedByChance(p pair, m baseline.Metric) (spared uint64, bounded bool) {
	switch {
	case !c.next.Observed || !p.next.Scheduled:
		return 0, false
	case c.base.CopySizes == nil: // none of its regions could overlap, but repetitions may have differed
		return 0, p.base == nil || !p.base.Scheduled
	case p.next.Races, slices.ContainsFunc(c.base.Sites, func(s *baseline.Site) bool { return s.Scheduled }):
		return 0, false
	case p.base == nil:
		return 0, true
	}
	allocated := baseline.Allocs
	if m.IsBytes() {
		allocated = baseline.AllocBytes
	}
	for _, other := range c.pairs {
		if other != p && other.onBothSides() && other.base.Count > 0 && mayShare(other.next, p.next) {
			spared += (other.base.Work[allocated] + other.base.Count - 1) / other.base.Count * p.base.Count
		}
	}
	return spared, true
}

// mayShare reports whether a site may have held an array for another.
// A serial one can, for a thread that is not OpenMP's.
func mayShare(holder, user *baseline.Site) bool {
	usesSize := func(size uint64) bool { return hasSize(user, baseline.AllocBytes, size) }
	return holder.Scheduled || holder.MayHideSharing ||
		slices.ContainsFunc(holder.SeenSizes[baseline.AllocBytes], usesSize)
}

// hasSize reports whether a site was seen to allocate or copy just so many bytes, as m says.
func hasSize(s *baseline.Site, m baseline.Metric, size uint64) bool {
	return slices.Contains(s.SeenSizes[m], size)
}

// dependsOnSchedule is true whichever side saw the sharing, and where only the two together show it.
func (c *comparison) dependsOnSchedule(p pair) bool {
	if c.swapped == nil {
		c.swapped = c.findSwapped()
	}
	return p.scheduled() || c.swapped[p.next]
}

// addTotal adds up what the compared sites did. A file does not say that of the sites that depend on the schedule.
func (c *comparison) addTotal(m baseline.Metric) (base uint64) {
	done := func(s *baseline.Site, in *baseline.Baseline) uint64 {
		if s == nil || !s.Scheduled || m == baseline.Kernels {
			return value(s, m)
		}
		isMapped := m != baseline.D2DCopies && m != baseline.D2DBytes && m != baseline.Memsets
		if !in.Observed && (isMapped || s.Kind == model.Copy.String() || s.Kind == model.Memset.String()) {
			c.Untotalled[m] = true
		}
		return s.Seen[m]
	}
	total := Delta{Metric: m}
	for _, p := range c.pairs {
		total.Base += done(p.base, c.base)
		total.New += done(p.next, c.next)
	}
	if total.Base+total.New > 0 {
		c.Totals = addDelta(c.Totals, total)
	}
	return total.Base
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
		if !p.onBothSides() || p.base.Count != p.next.Count || p.base.Count == 0 {
			continue
		}
		if !p.scheduled() && c.next.Observed && !p.next.MayHideSharing {
			continue
		}
		// A side that depends on the schedule has no counts, so all that the other side allocates is in question.
		before, now := p.values(baseline.AllocBytes)
		regions := p.base.Count
		if now > before {
			gains[p.next] = (now - before) / regions
		} else if now < before {
			losses[p.next] = (before - now) / regions
		}
		gained += gains[p.next]
		lost += losses[p.next]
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
		before, known := c.base.Peaks[program]
		if known && (before == 0) != (now == 0) && slices.ContainsFunc(c.pairs, c.dependsOnSchedule) {
			return false
		}
	}
	return !slices.ContainsFunc(c.pairs, func(p pair) bool {
		before, now := value(p.base, baseline.PeakBytes) > 0, value(p.next, baseline.PeakBytes) > 0
		if c.dependsOnSchedule(p) && (before || now) {
			return true
		}
		// Where one thread happened to take all of a site's work, its memory counts in that run alone.
		return before != now && p.onBothSides() && p.next.MayHideSharing && c.base.Overlapping && c.next.Overlapping
	})
}

// sizeMetrics are those by which a baseline lists the sizes of arrays.
var sizeMetrics = []baseline.Metric{baseline.H2DBytes, baseline.D2HBytes, baseline.AllocBytes}

// checkScheduled gates the sites whose counts vary on what does not: the sizes of the arrays that they map.
func (c *comparison) checkScheduled() {
	var sites, bounded, unbounded []*baseline.Site
	for _, p := range c.pairs {
		if p.next == nil || !c.dependsOnSchedule(p) {
			continue
		}
		sites = append(sites, p.next)
		if _, ok := c.sparedByChance(p, baseline.Allocs); ok || hasMost(p) {
			bounded = append(bounded, p.next)
		} else {
			unbounded = append(unbounded, p.next)
		}
	}
	if len(sites) == 0 {
		return
	}
	for _, m := range sizeMetrics {
		c.checkSizes(m, sites)
	}
	const depends = "Copies and allocations depend on the schedule at %s. There, "
	if len(bounded) > 0 {
		c.note(depends+"they are held against the most that any schedule of the baseline gives.", firstLabels(bounded))
	}
	if len(unbounded) > 0 {
		c.note(depends+"launches and the sizes of arrays are compared, and counts only with budgets.",
			firstLabels(unbounded))
	}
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
		if !slices.ContainsFunc(site.SeenSizes[m], func(size uint64) bool { return slices.Contains(added, size) }) {
			continue
		}
		change := c.change(&c.Regressions, site, reasonGrew)
		if !slices.ContainsFunc(change.Metrics, func(said Delta) bool { return said.Metric == m }) {
			change.add(d)
		}
	}
}

// isNewSize reports whether no schedule of the base can allocate or copy so many bytes, as m says.
// sites are those that depend on the schedule.
func (c *comparison) isNewSize(m baseline.Metric, size uint64, sites []*baseline.Site) bool {
	before := c.base.CopySizes[m]
	belowTheList := len(before) >= baseline.MostSizes && size < before[0] // which has only the largest
	if slices.Contains(before, size) || slices.Contains(c.next.CopySizes[baseline.SectionBytes], size) || belowTheList {
		return false
	}
	if !c.baseMayHaveArray(size, sites) {
		return true
	}
	// The map type of whichever region holds an array decides which way it is copied, if at all.
	// So a new direction is certain only if no site that may hold the array does without it.
	doesWithout := func(p pair) bool {
		return p.next != nil && !hasSize(p.next, m, size) &&
			(c.dependsOnSchedule(p) || hasSize(p.next, baseline.AllocBytes, size))
	}
	return m != baseline.AllocBytes && !slices.ContainsFunc(c.pairs, doesWithout)
}

// baseMayHaveArray reports whether the base has mapped an array of a size, or may have.
func (c *comparison) baseMayHaveArray(size uint64, sites []*baseline.Site) bool {
	for _, m := range sizeMetrics {
		if slices.Contains(c.base.CopySizes[m], size) {
			return true
		}
	}
	if c.base.CopySizes[baseline.AllocBytes] != nil {
		return false
	}
	// Format 1 does not list what was only allocated.
	onlyAllocates := func(s *baseline.Site) bool {
		return hasSize(s, baseline.AllocBytes, size) &&
			!hasSize(s, baseline.H2DBytes, size) && !hasSize(s, baseline.D2HBytes, size)
	}
	hadRoom := func(p pair) bool {
		if p.base == nil || !c.dependsOnSchedule(p) {
			return false
		}
		copied := max(p.base.Work[baseline.H2DBytes], p.base.Work[baseline.D2HBytes])
		return p.base.Work[baseline.AllocBytes] >= copied+size*max(p.base.Count, 1)
	}
	return slices.ContainsFunc(sites, onlyAllocates) || slices.ContainsFunc(c.pairs, hadRoom)
}

// firstLabels names the first few places, and counts the others.
func firstLabels(sites []*baseline.Site) string {
	const most = 3
	var labels []string
	seen := map[string]bool{}
	for _, site := range sites {
		if label := site.Label(); !seen[label] {
			seen[label] = true
			labels = append(labels, label)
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
