// Package match says which site of one run is which of another. Lines move with any edit, so it
// goes by the sites' text, their order and their work, and it follows renamed files and functions.
// It knows nothing of baselines or verdicts, and imports only model.
package match

import "slices"

// Pair is one site in two runs. Base is nil for a new site, and Next for one that is gone.
type Pair[S any] struct {
	Base, Next *S
	// Guessed says that the two have nothing in common but their work.
	Guessed bool
}

// Pairs says which site of next is which of base. describe gives what matching needs of the caller's own type.
// Each site is in one pair: first come those that are gone, in the order of base, and then next's, in their order.
// Where sites cannot be told apart, the order of the lists decides.
func Pairs[S any](base, next []*S, describe func(*S) Site) (pairs []Pair[S]) {
	originals := make(map[*Site]*S, len(base)+len(next))
	describeAll := func(list []*S) []Site {
		sites := make([]Site, len(list))
		for i, original := range list {
			sites[i] = describe(original)
			originals[&sites[i]] = original
		}
		return sites
	}
	baseSites, nextSites := describeAll(base), describeAll(next)
	partners, guessed := findPartners(entriesOf(baseSites), entriesOf(nextSites))
	for i, original := range base {
		if partners[&baseSites[i]] == nil {
			pairs = append(pairs, Pair[S]{Base: original})
		}
	}
	for i, original := range next {
		site := &nextSites[i]
		pairs = append(pairs, Pair[S]{originals[partners[site]], original, guessed[site]})
	}
	return pairs
}

// steps are the ways of pairing, the surest first. Each takes only what those before it have left.
var steps = []func(*matcher){
	(*matcher).bySource,
	(*matcher).byOrder,
	(*matcher).byRenamedSource,
	(*matcher).byRenaming,
	(*matcher).byMovedBody,
}

// findPartners takes each step first for the sites that ran on both sides, and then for the kernels that did not.
// Last it pairs what is left by its work alone, and returns those of next as guessed.
func findPartners(base, next []*entry) (partners map[*Site]*Site, guessed map[*Site]bool) {
	partners = make(map[*Site]*Site, len(base))
	ran := &matcher{base: base, next: next, partners: partners, ran: true}
	unlaunched := &matcher{partners: partners}
	if slices.ContainsFunc(slices.Concat(base, next), func(e *entry) bool { return e.site.idle() }) {
		b, n := kernelsAtPragmas(base), kernelsAtPragmas(next)
		guessFiles(b, n)
		guessFiles(n, b)
		unlaunched.base, unlaunched.next = inSourceOrder(b), inSourceOrder(n)
	}
	for _, step := range steps {
		for _, m := range []*matcher{ran, unlaunched} {
			m.catchUp()
			step(m)
		}
	}
	ran.catchUp()
	return partners, ran.byWork()
}

// matcher pairs either the sites that ran on both sides, or the kernels that did not run on one or both.
type matcher struct {
	base, next []*entry
	ran        bool
	partners   map[*Site]*Site // in both directions, and shared by the two matchers
}

func (m *matcher) join(b, n *entry) {
	b.partner, n.partner = n, b
	m.partners[b.site], m.partners[n.site] = n.site, b.site
}

// catchUp takes over the pairs that the other matcher found.
func (m *matcher) catchUp() {
	free := map[*Site]*entry{}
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
		if e.partner == nil && (!m.ran || !e.site.idle()) && keep(e) {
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

// alignGroups aligns the entries of each group.
// It goes from the top of each file, so that a group knows how the lines above it moved.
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

func groupBy[K comparable](entries []*entry, key func(*entry) K) map[K][]*entry {
	groups := map[K][]*entry{}
	for _, e := range entries {
		k := key(e)
		groups[k] = append(groups[k], e)
	}
	return groups
}
