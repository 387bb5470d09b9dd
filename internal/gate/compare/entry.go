package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
)

// entry is a site as matching sees it: at one of its places, and without the numbers of lambdas.
type entry struct {
	site    *baseline.Site
	place   baseline.Place
	pragma  baseline.Place
	numbers []int  // of the lambdas in the pragma's function
	source  string // the hash of the text at its place, or of its lambda's, or ""
	route   route
	work    work
	amounts [metricCount]uint64

	above, partner *entry // the entry before it on its side, and its match on the other
	// The nearest pairs above and below it in its group, each given by its entry of the base.
	follows, precedes *entry
}

// route is the way from a caller to the work: the wrapper, and the function that holds the lambda.
type route struct{ file, wrapper, holder string }

const metricCount = len(baseline.SiteMetrics)

// work is what a site did, alike on the host plugin and on a GPU.
type work struct {
	launches
	amounts [metricCount]uint64
}

// launches is the part of a site's work that does not depend on the schedule.
type launches struct {
	kind           string
	count, kernels uint64
}

// idle is true for a kernel that is in the program and did not run.
func idle(s *baseline.Site) bool { return s.Count == 0 && s.Kind == kernelKind }

func (e *entry) sameWork(other *entry) bool {
	return e.work.launches == other.work.launches && (e.site.Scheduled || other.site.Scheduled || e.work.amounts == other.work.amounts)
}

// entriesOf lists sites at their blamed places.
func entriesOf(sites []*baseline.Site) []*entry {
	entries := make([]*entry, len(sites))
	for i, s := range sites {
		e := &entry{site: s, place: s.Blamed(), pragma: s.Own()}
		e.pragma.Function, e.numbers = unnumbered(s.Function)
		if e.place == s.Own() {
			e.place = e.pragma
		} else {
			e.place.Function, _ = unnumbered(e.place.Function)
		}
		if s.Caller != nil {
			e.route.file, e.route.wrapper = s.File, e.pragma.Function
		}
		if e.source = ownSource(s); s.Caller != nil && s.Lambda == nil {
			e.source = s.CallerSource
		}
		if s.Caller != nil && s.Lambda != nil {
			e.route.holder, _ = unnumbered(s.Lambda.Function)
		}
		e.work.launches = launches{s.Kind, countThroughHost(s), s.Work[baseline.Kernels]}
		for k, m := range baseline.SiteMetrics {
			e.amounts[k], e.work.amounts[k] = s.Work[m], throughHost(s, m)
		}
		entries[i] = e
	}
	return inSourceOrder(entries)
}

// ownSource is the hash of what a site does, whoever calls it. All the lambdas of a template share its body, so theirs counts.
func ownSource(s *baseline.Site) string {
	if s.Lambda != nil {
		return s.Lambda.Source
	}
	return s.Source
}

// kernelsAtPragmas lists the kernels again, at their pragmas, since one that did not run has no caller.
func kernelsAtPragmas(entries []*entry) (kernels []*entry) {
	for _, e := range entries {
		if e.site.Kind == kernelKind {
			kernels = append(kernels, &entry{site: e.site, place: e.pragma, pragma: e.pragma, numbers: e.numbers, source: ownSource(e.site)})
		}
	}
	return kernels
}

// guessFiles gives each entry without a file that of its function, as either side knows it.
func guessFiles(entries, others []*entry) {
	files := map[baseline.Place]string{}
	for _, e := range slices.Concat(others, entries) {
		if p := e.pragma; p.File != "" {
			files[baseline.Place{Function: p.Function}], files[baseline.Place{Function: p.Function, Line: p.Line}] = p.File, p.File
		}
	}
	for _, e := range entries {
		if e.place.File == "" {
			e.place.File = cmp.Or(files[e.place], files[baseline.Place{Function: e.place.Function}])
			e.pragma.File = e.place.File
		}
	}
}

// inSourceOrder sorts entries by line. Lambdas that share a line go by number, so that $_2 comes before $_10.
func inSourceOrder(entries []*entry) []*entry {
	sorted := slices.Clone(entries)
	slices.SortStableFunc(sorted, func(a, b *entry) int {
		if c := baseline.ComparePlaces(a.place, b.place); c != 0 {
			return c
		}
		return cmp.Or(baseline.ComparePlaces(a.pragma, b.pragma), slices.Compare(a.numbers, b.numbers))
	})
	for i := 1; i < len(sorted); i++ {
		if sorted[i-1].place.File == sorted[i].place.File {
			sorted[i].above = sorted[i-1]
		}
	}
	return sorted
}

// shift is how many lines a paired entry of the base has moved.
func (e *entry) shift() int { return e.partner.place.Line - e.place.Line }

// shiftAbove is how many lines the nearest paired site above an entry of the base has moved.
func (e *entry) shiftAbove() int {
	const reach = 16
	for range reach {
		if e = e.above; e == nil {
			break
		}
		if e.partner != nil {
			return e.shift()
		}
	}
	return 0
}
