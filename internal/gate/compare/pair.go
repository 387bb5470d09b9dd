package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/match"
)

// pair is one site in two commits. One side is nil for a new or a removed site.
type pair struct {
	base, next *baseline.Site
	// guessed says that the two have nothing in common but their work.
	guessed bool
}

// pairUp says which site of next is which of base, in the order of a baseline file.
func pairUp(base, next []*baseline.Site) (pairs []pair) {
	for _, p := range match.Pairs(base, next, (*baseline.Site).ForMatching) {
		pairs = append(pairs, pair{p.Base, p.Next, p.Guessed})
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return baseline.CompareSites(a.site(), b.site()) })
	return pairs
}

// site is the new run's site, or the base's if that is gone.
func (p pair) site() *baseline.Site { return cmp.Or(p.next, p.base) }

func (p pair) onBothSides() bool { return p.base != nil && p.next != nil }

// moved reports whether the site is now in another file or function.
func (p pair) moved() bool {
	return p.onBothSides() && !match.SamePlace(p.base.ForMatching(), p.next.ForMatching())
}

func (p pair) scheduled() bool {
	return p.base != nil && p.base.Scheduled || p.next != nil && p.next.Scheduled
}

// values returns a metric in the base and in the new run.
func (p pair) values(m baseline.Metric) (before, now uint64) {
	return value(p.base, m), value(p.next, m)
}

// value is 0 for a site that is not there.
func value(s *baseline.Site, m baseline.Metric) uint64 {
	if s == nil {
		return 0
	}
	return s.Work[m]
}
