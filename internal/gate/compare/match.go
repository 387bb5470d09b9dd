package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
)

// pair is one site in two commits. One side is nil for a new or a removed site.
type pair struct{ base, next *baseline.Site }

func (p pair) site() *baseline.Site { return cmp.Or(p.next, p.base) }

func (p pair) scheduled() bool {
	return p.base != nil && p.base.Scheduled || p.next != nil && p.next.Scheduled
}

func value(s *baseline.Site, m baseline.Metric) uint64 {
	if s == nil {
		return 0
	}
	return s.Work[m]
}

func sameWork(a, b *baseline.Site) bool {
	return a.Kind == b.Kind && countThroughHost(a) == countThroughHost(b) && !slices.ContainsFunc(baseline.SiteMetrics, func(m baseline.Metric) bool {
		return throughHost(a, m) != throughHost(b, m) && (m == baseline.Kernels || !a.Scheduled && !b.Scheduled)
	})
}

// match pairs sites by their order and work, since lines move with any edit. It
// tries within a function, then for a renamed file, then for a renamed
// function, and last looks anywhere for just the same work.
func match(base, next []*baseline.Site) (pairs []pair) {
	base, next = slices.Clone(base), slices.Clone(next)
	take := func(found []pair) {
		taken := map[*baseline.Site]bool{}
		for _, p := range found {
			taken[p.base], taken[p.next] = true, true
		}
		pairs = append(pairs, found...)
		base = slices.DeleteFunc(base, func(s *baseline.Site) bool { return taken[s] })
		next = slices.DeleteFunc(next, func(s *baseline.Site) bool { return taken[s] })
	}
	baseFiles, nextFiles := sets(base, fileOf), sets(next, fileOf)
	baseFunctions, nextFunctions := sets(base, functionOf), sets(next, functionOf)
	fileRenamed := func(a, b *baseline.Site) bool { return nextFiles[a.File] == nil && baseFiles[b.File] == nil }
	functionRenamed := func(a, b *baseline.Site) bool {
		return nextFunctions[a.Function] == nil && baseFunctions[b.Function] == nil
	}
	for _, level := range []struct {
		group func(*baseline.Site) string
		may   func(a, b *baseline.Site) bool
	}{
		{func(s *baseline.Site) string { return s.File + "\x00" + s.Function }, func(_, _ *baseline.Site) bool { return true }},
		{functionOf, fileRenamed},
		{fileOf, functionRenamed},
		{func(*baseline.Site) string { return "" }, func(a, b *baseline.Site) bool { return fileRenamed(a, b) && functionRenamed(a, b) }},
	} {
		var found []pair
		candidates := sets(next, level.group)
		for key, group := range sets(base, level.group) {
			found = append(found, align(group, candidates[key], level.may)...)
		}
		take(found)
	}
	for _, b := range slices.Clone(base) {
		if i := slices.IndexFunc(next, func(n *baseline.Site) bool { return sameWork(b, n) }); i >= 0 {
			take([]pair{{b, next[i]}})
		}
	}
	for _, b := range base {
		pairs = append(pairs, pair{base: b})
	}
	for _, n := range next {
		pairs = append(pairs, pair{next: n})
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return baseline.CompareSites(a.site(), b.site()) })
	return pairs
}

func fileOf(s *baseline.Site) string     { return s.File }
func functionOf(s *baseline.Site) string { return s.Function }

func sets(sites []*baseline.Site, key func(*baseline.Site) string) map[string][]*baseline.Site {
	groups := map[string][]*baseline.Site{}
	for _, s := range sites {
		groups[key(s)] = append(groups[key(s)], s)
	}
	return groups
}

// likeness is above 0 for two sites of one kind, and higher the more they agree.
func likeness(a, b *baseline.Site) float64 {
	if a.Kind != b.Kind {
		return 0
	}
	score := 1 + 0.5/float64(1+max(a.Line-b.Line, b.Line-a.Line))
	if sameWork(a, b) {
		score += 8
	}
	if a.Count == b.Count {
		score += 2
	}
	for _, m := range baseline.SiteMetrics {
		if most := max(a.Work[m], b.Work[m]); most > 0 {
			score += 0.4 * float64(min(a.Work[m], b.Work[m])) / float64(most)
		}
	}
	return score
}

// align finds the most alike pairs that keep the order of both lists, as diff does for lines.
func align(base, next []*baseline.Site, may func(a, b *baseline.Site) bool) (pairs []pair) {
	best := make([][]float64, len(base)+1)
	for i := range best {
		best[i] = make([]float64, len(next)+1)
	}
	for i, b := range slices.Backward(base) {
		for j, n := range slices.Backward(next) {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if may(b, n) {
				best[i][j] = max(best[i][j], best[i+1][j+1]+likeness(b, n))
			}
		}
	}
	for i, j := 0, 0; i < len(base) && j < len(next); {
		switch best[i][j] {
		case best[i][j+1]:
			j++
		case best[i+1][j]:
			i++
		default:
			pairs, i, j = append(pairs, pair{base[i], next[j]}), i+1, j+1
		}
	}
	return pairs
}
