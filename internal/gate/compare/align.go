package compare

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
var fingerprints = []fingerprint{workOf, ofRun(workOf), ofRun(func(list []*entry, i int) uint64 { return maphash.String(seed, list[i].site.Kind) })}

func workOf(list []*entry, i int) uint64 {
	return maphash.Comparable(seed, list[i].work) ^ maphash.Comparable(seed, list[i].route)
}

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
		anchors := slices.DeleteFunc(uniqueOnBothSides(base, next, prints[0]), func(at position) bool { return a.likeness(base[at.base], next[at.next]) == 0 })
		var from position
		for _, at := range confirmed(longestRising(anchors), position{len(base), len(next)}) {
			a.join(base[at.base], next[at.next])
			aligner{a.likeness, a.join, base[at.base]}.align(base[from.base:at.base], next[from.next:at.next], prints[1:])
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
		if chain[n] = all[ends[n]]; n > 0 {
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

// search joins the best alignment among those that stay within width of the diagonal.
func (a aligner) search(base, next []*entry, width int) {
	chains := make([]chain, 1, 1+len(base)*min(len(next), 2*width)+len(next))
	chains[0] = chain{base: -1, next: -1} // the empty one
	start := base[0].shiftAbove()
	shift := func(c chain) int {
		if c.base < 0 {
			return start
		}
		return next[c.next].place.Line - base[c.base].place.Line
	}
	// best[j] is the best chain within next[:j] and the rows so far. ending[r][j] ends in next[j-1], r rows up.
	best := make([]int32, len(next)+1)
	ending := [3][]int32{slices.Clone(best), slices.Clone(best), slices.Clone(best)}
	filled := 0
	for i, b := range base {
		low, high := max(0, i*len(next)/len(base)-width), min(len(next), (i+1)*len(next)/len(base)+width)
		for ; filled < high; filled++ {
			best[filled+1] = best[filled]
		}
		ending = [3][]int32{ending[2], ending[0], ending[1]}
		diagonal := best[low]
		for j := low; j < high; j++ {
			var here int32
			if score := a.likeness(b, next[j]); score > 0 {
				c := chain{base: int32(i), next: int32(j)}
				// Lines count by how they moved since the pair before, so the best chain is not the only one to try.
				for _, before := range [...]int32{diagonal, ending[1][j], ending[1][max(0, j-1)], ending[2][j]} {
					last := chains[before]
					added := int(c.next-last.next) - int(c.base-last.base)
					if total := last.score + score + min(1, score)*lineBonus(shift(c), shift(last), added, before == 0); total > c.score {
						c.score, c.before = total, before
					}
				}
				here, chains = int32(len(chains)), append(chains, c)
			}
			ending[0][j+1], diagonal = here, best[j+1]
			for _, rival := range [...]int32{best[j], here} {
				if chains[rival].score > chains[best[j+1]].score {
					best[j+1] = rival
				}
			}
		}
	}
	winner := chains[best[len(next)]]
	if a.below != nil {
		for _, c := range chains[1:] {
			added := len(next) - int(c.next) - (len(base) - int(c.base))
			if c.score += lineBonus(a.below.shift(), shift(c), added, false); c.score > winner.score {
				winner = c
			}
		}
	}
	for c := winner; c.base >= 0; c = chains[c.before] {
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
