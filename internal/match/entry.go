package match

import (
	"cmp"
	"slices"
)

// entry is a site as matching sees it: at one of its places, and without the numbers of lambdas.
type entry struct {
	site    *Site
	place   Place
	pragma  Place
	numbers []int  // of the lambdas in the pragma's function
	source  string // the hash of the text at its place, or of its lambda's, or ""
	route   route
	work    signature
	figures [figureCount]uint64 // of the site's work as it was done

	above, partner *entry // the entry before it on its side, and its match on the other
	// The nearest pairs above and below it in its group, each given by its entry of the base.
	follows, precedes *entry
}

// route is the way from a caller to the work: the wrapper, and the function that holds the lambda.
type route struct{ file, wrapper, holder string }

// signature is what a site did, alike on the host plugin and on a GPU.
type signature struct {
	launches
	amounts Work
}

// launches is the part of a site's work that does not depend on the schedule.
type launches struct {
	kind           string
	count, kernels uint64
}

func (e *entry) sameWork(other *entry) bool {
	if e.site.Scheduled || other.site.Scheduled {
		return e.work.launches == other.work.launches
	}
	return e.work == other.work
}

// entriesOf lists sites at their blamed places.
func entriesOf(sites []Site) []*entry {
	entries := make([]*entry, len(sites))
	for i := range sites {
		entries[i] = newEntry(&sites[i])
	}
	return inSourceOrder(entries)
}

func newEntry(s *Site) *entry {
	e := &entry{site: s, place: s.Blamed(), pragma: s.Own, source: s.Body(), figures: s.Work.figures()}
	e.work.launches = launches{s.Kind, s.Count + s.Work.D2D.Count, s.Work.Kernels}
	e.work.amounts = s.Work.throughHost()
	e.pragma.Function, e.numbers = unnumbered(s.Own.Function)
	if e.place == s.Own {
		e.place = e.pragma
	} else {
		e.place.Function, _ = unnumbered(e.place.Function)
	}
	if s.Caller == nil {
		return e
	}
	e.route = route{file: s.Own.File, wrapper: e.pragma.Function}
	if s.Lambda == nil {
		e.source = s.CallerSource
	} else {
		e.route.holder, _ = unnumbered(s.Lambda.Function)
	}
	return e
}

// kernelsAtPragmas lists the kernels again, at their pragmas, since one that did not run has no caller.
func kernelsAtPragmas(entries []*entry) (kernels []*entry) {
	for _, e := range entries {
		if e.site.Kind == kernelKind {
			kernel := &entry{site: e.site, place: e.pragma, pragma: e.pragma, numbers: e.numbers, source: e.site.Body()}
			kernels = append(kernels, kernel)
		}
	}
	return kernels
}

// guessFiles gives each entry without a file that of its function, as either side knows it.
func guessFiles(entries, others []*entry) {
	files := map[Place]string{}
	for _, e := range slices.Concat(others, entries) {
		if p := e.pragma; p.File != "" {
			files[Place{Function: p.Function}] = p.File
			files[Place{Function: p.Function, Line: p.Line}] = p.File
		}
	}
	for _, e := range entries {
		if e.place.File == "" {
			e.place.File = cmp.Or(files[e.place], files[Place{Function: e.place.Function}])
			e.pragma.File = e.place.File
		}
	}
}

// inSourceOrder sorts entries by line. Lambdas that share a line go by number, so that $_2 comes before $_10.
func inSourceOrder(entries []*entry) []*entry {
	sorted := slices.Clone(entries)
	slices.SortStableFunc(sorted, func(a, b *entry) int {
		if c := a.place.Compare(b.place); c != 0 {
			return c
		}
		return cmp.Or(a.pragma.Compare(b.pragma), slices.Compare(a.numbers, b.numbers))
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
		e = e.above
		if e == nil {
			break
		}
		if e.partner != nil {
			return e.shift()
		}
	}
	return 0
}
