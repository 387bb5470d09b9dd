package match

import (
	"hash/maphash"
	"slices"
	"sort"
)

// This file aligns two lists of sites, as diff does lines, in a time that grows with their length
// and not with its square. Long lists are cut at anchors, as in patience diff, and what stays long
// is searched only near its diagonal.

const (
	exactCells = 128 * 128 // the largest table that is searched whole
	bandWidth  = 32        // how far from the diagonal a larger one is searched
	runLength  = 8         // the sites in a fingerprint of several
)

type aligner struct {
	likeness func(b, n *entry) float64 // 0 for entries that cannot be a pair
	join     func(b, n *entry)
	below    *entry // the anchor below the lists, on the side of the base, if there is one
}

// position is an index into each list.
type position struct{ base, next int }

// fingerprint sums up a list's entry at an index. If only one entry on each side has it, they are an anchor.
type fingerprint func(list []*entry, i int) uint64

var seed = maphash.MakeSeed()

// fingerprints are tried in turn: a site's work, the work and the spacing of several sites, and their spacing alone.
var fingerprints = []fingerprint{workOf, ofRun(workOf), ofRun(kindOf)}

func kindOf(list []*entry, i int) uint64 { return maphash.String(seed, list[i].site.Kind) }

func workOf(list []*entry, i int) uint64 {
	return maphash.Comparable(seed, list[i].work) ^ maphash.Comparable(seed, list[i].route)
}

// ofRun sums up an entry together with those that follow it, and the lines between them.
func ofRun(each fingerprint) fingerprint {
	return func(list []*entry, i int) uint64 {
		var run [runLength][2]uint64
		for k := range min(runLength, len(list)-i) {
			run[k] = [2]uint64{each(list, i+k), uint64(list[i+k].place.Line - list[i].place.Line)}
		}
		return maphash.Comparable(seed, run)
	}
}

// align joins the most alike pairs that keep the order of both lists.
func (a aligner) align(base, next []*entry, prints []fingerprint) {
	switch {
	case len(base) == 0 || len(next) == 0:
	case len(base)*len(next) <= exactCells:
		a.search(base, next, len(next))
	case len(prints) == 0:
		a.search(base, next, bandWidth)
	default:
		anchors := slices.DeleteFunc(uniqueOnBothSides(base, next, prints[0]), func(at position) bool {
			return a.likeness(base[at.base], next[at.next]) == 0
		})
		var from position
		for _, at := range confirmed(longestRising(anchors), position{len(base), len(next)}) {
			a.join(base[at.base], next[at.next])
			above := a
			above.below = base[at.base]
			above.align(base[from.base:at.base], next[from.next:at.next], prints[1:])
			from = position{at.base + 1, at.next + 1}
		}
		a.align(base[from.base:], next[from.next:], prints[1:])
	}
}

// uniqueOnBothSides finds the entries whose key occurs once in each list, in the order of the base.
func uniqueOnBothSides[K comparable](base, next []*entry, key func([]*entry, int) K) (found []position) {
	const absent, repeated = -1, -2
	index := make(map[K]int, len(base))
	for i := range base {
		k := key(base, i)
		if _, seen := index[k]; seen {
			index[k] = repeated
		} else {
			index[k] = i
		}
	}
	partner := slices.Repeat([]int{absent}, len(base))
	for j := range next {
		switch i, seen := index[key(next, j)]; {
		case !seen || i == repeated:
		case partner[i] == absent:
			partner[i] = j
		default:
			partner[i] = repeated
		}
	}
	for i, j := range partner {
		if j >= 0 {
			found = append(found, position{i, j})
		}
	}
	return found
}

// longestRising keeps as many of the positions as rise in both lists.
func longestRising(all []position) []position {
	var ends []int // ends[n] is the lowest end of a chain of n+1 positions
	before := make([]int, len(all))
	for i, at := range all {
		n := sort.Search(len(ends), func(n int) bool { return all[ends[n]].next > at.next })
		if n > 0 {
			before[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	chain := make([]position, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		chain[n] = all[ends[n]]
		if n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return chain
}

// confirmed keeps the anchors that are on the same diagonal as the anchors beside them, or as the
// lists' ends. Any other is next to an edit or is a coincidence, and the search decides those better.
func confirmed(anchors []position, end position) (kept []position) {
	all := slices.Concat([]position{{}}, anchors, []position{end})
	diagonal := func(i int) int { return all[i].next - all[i].base }
	for i := 1; i < len(all)-1; i++ {
		if diagonal(i-1) == diagonal(i) && diagonal(i) == diagonal(i+1) {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// chain is the best alignment that ends in one pair.
type chain struct {
	base, next int32
	before     int32 // the chain without that pair, as an index
	score      float64
}

// chains are the alignments that one search has tried. The first is the empty one.
type chains struct {
	base, next []*entry
	all        []chain
	startShift int // how the lines above the lists have moved
}

// shift is how many lines the last pair of a chain has moved.
func (cs *chains) shift(c chain) int {
	if c.base < 0 {
		return cs.startShift
	}
	return cs.next[c.next].place.Line - cs.base[c.base].place.Line
}

// extend adds the best chain that ends in base[i] and next[j], and returns its index.
// Lines count by how they moved since the pair before, so the best chain so far is not the only candidate.
func (cs *chains) extend(i, j int, likeness float64, candidates [4]int32) int32 {
	c := chain{base: int32(i), next: int32(j)}
	for _, before := range candidates {
		last := cs.all[before]
		added := int(c.next-last.next) - int(c.base-last.base)
		bonus := lineBonus(cs.shift(c), cs.shift(last), added, before == 0)
		if total := last.score + likeness + min(1, likeness)*bonus; total > c.score {
			c.score = total
			c.before = before
		}
	}
	cs.all = append(cs.all, c)
	return int32(len(cs.all) - 1)
}

// bestAbove returns the chain that beats winner once the anchor below the lists has its say, or else winner.
func (cs *chains) bestAbove(anchor *entry, winner chain) chain {
	for _, c := range cs.all[1:] {
		added := len(cs.next) - int(c.next) - (len(cs.base) - int(c.base))
		c.score += lineBonus(anchor.shift(), cs.shift(c), added, false)
		if c.score > winner.score {
			winner = c
		}
	}
	return winner
}

// search joins the best alignment among those that stay within width of the diagonal.
func (a aligner) search(base, next []*entry, width int) {
	cs := chains{base: base, next: next, startShift: base[0].shiftAbove()}
	cs.all = make([]chain, 1, 1+len(base)*min(len(next), 2*width)+len(next))
	cs.all[0] = chain{base: -1, next: -1}
	// best[j] is the best chain within next[:j] and the rows so far. ending[r][j] ends in next[j-1], r rows up.
	best := make([]int32, len(next)+1)
	ending := [3][]int32{slices.Clone(best), slices.Clone(best), slices.Clone(best)}
	filled := 0
	for i, b := range base {
		low := max(0, i*len(next)/len(base)-width)
		high := min(len(next), (i+1)*len(next)/len(base)+width)
		for ; filled < high; filled++ {
			best[filled+1] = best[filled]
		}
		ending = [3][]int32{ending[2], ending[0], ending[1]}
		diagonal := best[low]
		for j := low; j < high; j++ {
			var here int32
			if score := a.likeness(b, next[j]); score > 0 {
				here = cs.extend(i, j, score, [...]int32{diagonal, ending[1][j], ending[1][max(0, j-1)], ending[2][j]})
			}
			ending[0][j+1] = here
			diagonal = best[j+1]
			for _, rival := range [...]int32{best[j], here} {
				if cs.all[rival].score > cs.all[best[j+1]].score {
					best[j+1] = rival
				}
			}
		}
	}
	winner := cs.all[best[len(next)]]
	if a.below != nil {
		winner = cs.bestAbove(a.below, winner)
	}
	for c := winner; c.base >= 0; c = cs.all[c.before] {
		a.join(base[c.base], next[c.next])
	}
}

// lineBonus decides between pairs whose work is alike. Unchanged sites shift together, and the shift
// changes where sites were added or removed, or above the first. Where that leaves a choice, as
// between two like lines in a row, the upper one is the old one.
func lineBonus(shift, shiftBefore, sitesAdded int, first bool) float64 {
	change := shift - shiftBefore
	bonus := 0.05/float64(1+max(change, -change)) + 0.001/float64(1+max(shift, -shift))
	switch {
	case change == 0 && sitesAdded == 0:
		return bonus + 0.45
	case change == 0, change*sitesAdded > 0, first:
		return bonus + 0.3
	}
	return bonus
}
