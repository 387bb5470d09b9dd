package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
)

// pair is one site in two commits. One side is nil for a new or a removed site.
type pair struct {
	base, next *baseline.Site
	// guessed says that the two have nothing in common but their work.
	guessed bool
}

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

var kernelKind = model.Target.String()

// samePlace reports whether two sites are blamed on one function of one file, however their lambdas
// are numbered. A kernel that did not run has no caller and may lack its file, so its pragma counts too.
func samePlace(a, b *baseline.Site) bool {
	eitherIdle := idle(a) || idle(b)
	same := func(p, q baseline.Place) bool {
		if p.File != q.File && (!eitherIdle || p.File != "" && q.File != "") {
			return false
		}
		first, _ := unnumbered(p.Function)
		second, _ := unnumbered(q.Function)
		return first == second
	}
	return same(a.Blamed(), b.Blamed()) || eitherIdle && same(a.Own(), b.Own())
}

// match pairs sites by their source, order and work, since lines move with any edit. It tries the
// text, then the order within a function, then renamed files and functions, and last looks anywhere
// for a kernel's text or just the same work. At each step, the sites that ran on both sides come first.
func match(base, next []*baseline.Site) (pairs []pair) {
	partners := make(map[*baseline.Site]*baseline.Site, len(base))
	ran := &matcher{base: entriesOf(base), next: entriesOf(next), partners: partners, ran: true}
	unlaunched := &matcher{partners: partners}
	if slices.ContainsFunc(base, idle) || slices.ContainsFunc(next, idle) {
		b, n := kernelsAtPragmas(ran.base), kernelsAtPragmas(ran.next)
		guessFiles(b, n)
		guessFiles(n, b)
		unlaunched.base, unlaunched.next = inSourceOrder(b), inSourceOrder(n)
	}
	for _, step := range []func(*matcher){
		(*matcher).bySource, (*matcher).byOrder, (*matcher).byRenamedSource, (*matcher).byRenaming, (*matcher).byMovedBody,
	} {
		for _, m := range []*matcher{ran, unlaunched} {
			m.catchUp()
			step(m)
		}
	}
	ran.catchUp()
	guessed := ran.byWork()

	for _, b := range base {
		if partners[b] == nil {
			pairs = append(pairs, pair{base: b})
		}
	}
	for _, n := range next {
		pairs = append(pairs, pair{partners[n], n, guessed[n]})
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return baseline.CompareSites(a.site(), b.site()) })
	return pairs
}

// matcher pairs either the sites that ran on both sides, or the kernels that did not run on one or both.
type matcher struct {
	base, next []*entry
	ran        bool
	partners   map[*baseline.Site]*baseline.Site // in both directions, and shared by the two matchers
}

func (m *matcher) join(b, n *entry) {
	b.partner, n.partner = n, b
	m.partners[b.site], m.partners[n.site] = n.site, b.site
}

// catchUp takes over the pairs that the other matcher found.
func (m *matcher) catchUp() {
	free := map[*baseline.Site]*entry{}
	for _, n := range m.next {
		if n.partner == nil && m.partners[n.site] != nil {
			free[n.site] = n
		}
	}
	for _, b := range m.base {
		if b.partner == nil {
			if n := free[m.partners[b.site]]; n != nil {
				m.join(b, n)
			}
		}
	}
}

// open lists the entries that this matcher has yet to pair, of those that keep accepts.
func (m *matcher) open(entries []*entry, keep func(*entry) bool) (open []*entry) {
	for _, e := range entries {
		if e.partner == nil && (!m.ran || !idle(e.site)) && keep(e) {
			open = append(open, e)
		}
	}
	return open
}

// group names the entries that are aligned with each other. What is left empty may differ.
type group struct{ source, file, function string }

func inPlace(e *entry) group    { return group{file: e.place.File, function: e.place.Function} }
func inFunction(e *entry) group { return group{function: e.place.Function} }
func inFile(e *entry) group     { return group{file: e.place.File} }
func anywhere(*entry) group     { return group{} }

func anyEntry(*entry) bool     { return true }
func anyPair(_, _ *entry) bool { return true }

// alignGroups aligns the entries of each group. It goes from the top of each file, so that a group knows how the lines above it moved.
func (m *matcher) alignGroups(base, next []*entry, groupOf func(*entry) group, may func(b, n *entry) bool) {
	if len(base) == 0 || len(next) == 0 {
		return
	}
	a := aligner{join: m.join, likeness: func(b, n *entry) float64 {
		switch {
		case !may(b, n):
			return 0
		case m.ran:
			return likeness(b, n)
		}
		return idleLikeness(b, n)
	}}
	bases, nexts := groupBy(base, groupOf), groupBy(next, groupOf)
	for _, b := range base {
		if g := groupOf(b); bases[g][0] == b {
			a.align(bases[g], nexts[g], fingerprints)
		}
	}
}

func groupBy[T any, K comparable](entries []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, e := range entries {
		k := key(e)
		groups[k] = append(groups[k], e)
	}
	return groups
}

// bySource pairs the sites of one function that have the same text, and such lambdas anywhere, the nearest first.
// Other text says less than the place does, since one directive or call may stand in many functions.
func (m *matcher) bySource() {
	// One call may reach several constructs, which their own text tells apart.
	isCall := func(e *entry) bool { return e.site.Caller != nil }
	m.alignSources(m.open(m.base, isCall), m.open(m.next, isCall), func(e *entry) group {
		g := inPlace(e)
		g.source = e.site.Source
		return g
	})
	m.alignSources(m.base, m.next, inPlace)
	isLambda := func(e *entry) bool { return e.site.Lambda != nil }
	for _, groupOf := range []func(*entry) group{inFunction, inFile, anywhere} {
		m.alignSources(m.open(m.base, isLambda), m.open(m.next, isLambda), groupOf)
	}
}

// alignSources aligns the open entries of each group that have the same text.
func (m *matcher) alignSources(base, next []*entry, groupOf func(*entry) group) {
	hasSource := func(e *entry) bool { return e.source != "" }
	m.alignGroups(m.open(base, hasSource), m.open(next, hasSource), func(e *entry) group {
		g := groupOf(e)
		g.source += e.source
		return g
	}, anyPair)
}

// byMovedBody pairs the kernels that have moved to another function with their bodies unchanged.
func (m *matcher) byMovedBody() {
	atPragma := func(e *entry) bool { return e.site.Kind == kernelKind && e.place == e.pragma }
	m.alignSources(m.open(m.base, atPragma), m.open(m.next, atPragma), anywhere)
}

// byOrder pairs the sites of each function.
func (m *matcher) byOrder() {
	m.alignGroups(m.open(m.base, anyEntry), m.open(m.next, anyEntry), inPlace, m.keepsOrder(inPlace))
}

// keepsOrder returns a test of whether two entries have the same place among their group's earlier pairs.
func (m *matcher) keepsOrder(groupOf func(*entry) group) func(b, n *entry) bool {
	mark := func(entries []*entry, name func(*entry) *entry) {
		above, below := map[group]*entry{}, map[group]*entry{}
		pass := func(e *entry, last map[group]*entry) *entry {
			g := groupOf(e)
			if e.partner != nil && groupOf(e.partner) == g {
				last[g] = name(e)
			}
			return last[g]
		}
		for i, e := range entries {
			fromEnd := entries[len(entries)-1-i]
			e.follows, fromEnd.precedes = pass(e, above), pass(fromEnd, below)
		}
	}
	mark(m.base, func(b *entry) *entry { return b })
	mark(m.next, func(n *entry) *entry { return n.partner })
	return func(b, n *entry) bool { return b.follows == n.follows || b.precedes == n.precedes }
}

// renaming says what was renamed, and which entries are then aligned with each other.
type renaming struct {
	groupOf        func(*entry) group
	file, function bool
}

// eachRenaming calls pairUp for each kind of renaming, with the open entries whose names are on one side only.
func (m *matcher) eachRenaming(pairUp func(level renaming, base, next []*entry)) {
	baseNames, nextNames := namesIn(m.base), namesIn(m.next)
	for _, level := range []renaming{{inFunction, true, false}, {inFile, false, true}, {anywhere, true, true}} {
		missingFrom := func(names map[group]bool) func(*entry) bool {
			return func(e *entry) bool {
				return (!level.file || !names[inFile(e)]) && (!level.function || !names[inFunction(e)])
			}
		}
		pairUp(level, m.open(m.base, missingFrom(nextNames)), m.open(m.next, missingFrom(baseNames)))
	}
}

// byRenaming pairs the sites of renamed files and functions by their order and work.
func (m *matcher) byRenaming() {
	m.eachRenaming(func(level renaming, base, next []*entry) {
		may := anyPair
		switch {
		case m.ran:
			// New names sort in a new order, which work that only one site has can see through.
			type key struct {
				group
				work
			}
			for _, at := range uniqueOnBothSides(base, next, func(list []*entry, i int) key { return key{level.groupOf(list[i]), list[i].work} }) {
				m.join(base[at.base], next[at.next])
			}
		case level.file && level.function:
			may = func(b, n *entry) bool { return b.place.Line == n.place.Line || idle(b.site) && idle(n.site) }
		default:
			may = m.keepsOrder(level.groupOf)
		}
		m.alignGroups(m.open(base, anyEntry), m.open(next, anyEntry), level.groupOf, may)
	})
}

// byRenamedSource pairs the sites of renamed files and functions whose text occurs once on each side.
func (m *matcher) byRenamedSource() {
	m.eachRenaming(func(level renaming, base, next []*entry) {
		for _, at := range uniqueOnBothSides(base, next, func(list []*entry, i int) group {
			g := level.groupOf(list[i])
			g.source = list[i].source + list[i].site.Kind
			return g
		}) {
			if b, n := base[at.base], next[at.next]; b.source != "" && (m.ran || idleLikeness(b, n) > 0) {
				m.join(b, n)
			}
		}
	})
}

// namesIn is the set of the entries' files and functions.
func namesIn(entries []*entry) map[group]bool {
	names := map[group]bool{}
	for _, e := range entries {
		names[inFile(e)], names[inFunction(e)] = true, true
	}
	return names
}

// byWork pairs sites that did just the same: in one function if it can, and else anywhere.
// It returns the new run's sites that it paired, for each of which the work is the only evidence.
func (m *matcher) byWork() (guessed map[*baseline.Site]bool) {
	guessed = map[*baseline.Site]bool{}
	type key struct {
		group
		route
		work
	}
	scheduled := func(e *entry) bool { return e.site.Scheduled }
	exact := func(e *entry) bool { return !e.site.Scheduled }
	hasSource := func(e *entry) bool { return exact(e) && e.source != "" }
	onlyLaunches := func(e *entry) key { return key{work: work{launches: e.work.launches}} }
	for _, level := range []struct {
		base, next func(*entry) bool
		keyOf      func(*entry) key
	}{
		{exact, exact, func(e *entry) key { return key{inPlace(e), e.route, e.work} }},
		{hasSource, hasSource, func(e *entry) key { return key{group: group{source: e.source}, work: e.work} }},
		{exact, exact, func(e *entry) key { return key{work: e.work} }},
		{scheduled, anyEntry, onlyLaunches},
		{anyEntry, scheduled, onlyLaunches},
	} {
		waiting := groupBy(m.open(m.next, level.next), level.keyOf)
		for _, b := range m.open(m.base, level.base) {
			if k := level.keyOf(b); len(waiting[k]) > 0 {
				m.join(b, waiting[k][0])
				guessed[waiting[k][0].site], waiting[k] = true, waiting[k][1:]
			}
		}
	}
	return guessed
}

// likeness is above 0 for two sites of one kind, and higher the more they agree.
func likeness(a, b *entry) float64 {
	if a.site.Kind != b.site.Kind {
		return 0
	}
	score := 1.0
	if a.sameWork(b) {
		score += 8
	}
	if a.site.Count == b.site.Count {
		score += 2
	}
	for k := range a.amounts {
		if most := max(a.amounts[k], b.amounts[k]); most > 0 {
			score += 0.4 * float64(min(a.amounts[k], b.amounts[k])) / float64(most)
		}
	}
	if a.route != b.route {
		score /= 16 // the same wrapper with other work is the likelier pair
	}
	return score
}

// idleLikeness prefers a kernel that ran on neither side, so that a deleted one does not take its twin.
func idleLikeness(a, b *entry) float64 {
	switch {
	case idle(a.site) && idle(b.site):
		return 8
	case idle(a.site) || idle(b.site):
		return 1
	}
	return 0
}
