package emitter

import (
	"slices"

	"omptel/internal/model"
)

// groups holds operations until their region ends, so that they go into one trace with it.
type groups struct {
	open  []group
	spare [][]item // memory for the next groups
}

// group is the operations of one region.
type group struct {
	region uint64
	items  []item
	split  bool // some of them have been placed already
}

// add puts an operation into its region's group, and returns that.
func (all *groups) add(s *model.Span, selected bool) *group {
	g := all.of(s.Parent)
	g.items = slices.Grow(g.items, 1)[:len(g.items)+1] // appending a literal would copy the span twice
	g.items[len(g.items)-1].set(s, selected)
	return g
}

func (all *groups) of(region uint64) *group {
	for i := len(all.open) - 1; i >= 0; i-- {
		if all.open[i].region == region {
			return &all.open[i]
		}
	}
	g := group{region: region}
	if n := len(all.spare); n > 0 {
		g.items = all.spare[n-1]
		all.spare = all.spare[:n-1]
	}
	all.open = append(all.open, g)
	return &all.open[len(all.open)-1]
}

// take ends a region's group, and returns its operations. They are valid until the next add.
func (all *groups) take(region uint64) []item {
	last := len(all.open) - 1
	for i, g := range all.open {
		if g.region == region {
			all.open[i] = all.open[last]
			all.open = all.open[:last]
			all.spare = append(all.spare, g.items[:0])
			return g.items
		}
	}
	return nil
}

// anySplit reports whether a region is still to come of which some operations have been placed.
func (all *groups) anySplit() bool {
	return slices.ContainsFunc(all.open, func(g group) bool { return g.split })
}
