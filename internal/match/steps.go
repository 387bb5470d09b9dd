package match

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
			e.follows = pass(e, above)
			fromEnd.precedes = pass(fromEnd, below)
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
				signature
			}
			keyOf := func(list []*entry, i int) key { return key{level.groupOf(list[i]), list[i].work} }
			for _, at := range uniqueOnBothSides(base, next, keyOf) {
				m.join(base[at.base], next[at.next])
			}
		case level.file && level.function:
			may = func(b, n *entry) bool { return b.place.Line == n.place.Line || b.site.idle() && n.site.idle() }
		default:
			may = m.keepsOrder(level.groupOf)
		}
		m.alignGroups(m.open(base, anyEntry), m.open(next, anyEntry), level.groupOf, may)
	})
}

// byRenamedSource pairs the sites of renamed files and functions whose text occurs once on each side.
func (m *matcher) byRenamedSource() {
	m.eachRenaming(func(level renaming, base, next []*entry) {
		keyOf := func(list []*entry, i int) group {
			g := level.groupOf(list[i])
			g.source = list[i].source + list[i].site.Kind
			return g
		}
		for _, at := range uniqueOnBothSides(base, next, keyOf) {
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
func (m *matcher) byWork() (guessed map[*Site]bool) {
	guessed = map[*Site]bool{}
	type key struct {
		group
		route
		work signature
	}
	scheduled := func(e *entry) bool { return e.site.Scheduled }
	exact := func(e *entry) bool { return !e.site.Scheduled }
	hasSource := func(e *entry) bool { return exact(e) && e.source != "" }
	onlyLaunches := func(e *entry) key { return key{work: signature{launches: e.work.launches}} }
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
				guessed[waiting[k][0].site] = true
				waiting[k] = waiting[k][1:]
			}
		}
	}
	return guessed
}
