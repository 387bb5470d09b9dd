package profile

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/source"
)

// cause is the findings that one edit mends, as people are shown them. Minor findings have none.
type cause struct {
	leaders []*Finding      // of one kind, whose remedy it is
	others  []*Finding      // which go away with those
	mapped  map[string]bool // the variables of repeated mappings
}

// grouping finds the cause that a finding joins.
type grouping struct {
	causes     []*cause
	byNest     map[string]*cause       // repeated mappings, by their nest of loops
	repeatedAt map[source.Frame]*cause // and by their sites
	mapperAt   map[source.Frame]*cause
	byData     map[string]*cause // by a site and its variables
	orphans    []*cause          // of memory that was freed while mapped
}

// groupByCause takes the findings in their order.
func (r *Profile) groupByCause() {
	g := grouping{
		byNest: map[string]*cause{}, repeatedAt: map[source.Frame]*cause{},
		mapperAt: map[source.Frame]*cause{}, byData: map[string]*cause{},
	}
	// The kinds that others can follow from come first.
	var repeated, mappers, rest []*Finding
	for _, f := range r.Findings {
		switch {
		case f.Minor:
		case f.Kind == findings.RepeatedAlloc:
			repeated = append(repeated, f)
		case f.Kind == findings.SlowMapper:
			mappers = append(mappers, f)
		default:
			rest = append(rest, f)
		}
	}
	for _, f := range repeated {
		g.addRepeated(f)
	}
	for _, f := range mappers {
		g.mapperAt[f.At.Identity()] = g.begin(f)
	}
	for _, f := range rest {
		g.add(f)
	}
	r.causes = g.causes
	slices.SortStableFunc(r.causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.weight(), a.weight()))
	})
}

func (g *grouping) begin(leader *Finding) *cause {
	c := &cause{leaders: []*Finding{leader}}
	g.causes = append(g.causes, c)
	if leader.Kind == findings.FreedWhileMapped {
		g.orphans = append(g.orphans, c)
	}
	return c
}

func (g *grouping) addRepeated(f *Finding) {
	c := g.byNest[f.loop.Nest]
	if c == nil || f.loop.Nest == "" {
		c = g.begin(f)
		c.mapped = map[string]bool{}
		g.byNest[f.loop.Nest] = c
	} else {
		c.leaders = append(c.leaders, f)
	}
	for _, name := range f.Variables {
		c.mapped[name] = true
	}
	g.repeatedAt[f.At.Identity()] = c
}

func (g *grouping) add(f *Finding) {
	if c := g.orphanedAt(f); c != nil {
		c.others = append(c.others, f)
		return
	}
	isOfCopies := f.Kind == findings.DuplicateTransfer || f.Kind == findings.RoundTrip || f.Kind == findings.SmallTransfers
	if !isOfCopies && f.Kind != findings.UnusedAlloc && f.Kind != findings.UnusedTransfer {
		g.begin(f)
		return
	}
	data := fmt.Sprint(f.At.Identity(), f.Variables)
	c := g.byData[data]
	if isOfCopies {
		c = cmp.Or(g.makerOfCopies(f), c)
	}
	if c == nil {
		g.byData[data] = g.begin(f)
		return
	}
	c.others = append(c.others, f)
}

// orphanedAt returns, for a leak, the cause that says that its memory ended while it was mapped; or nil.
func (g *grouping) orphanedAt(f *Finding) *cause {
	if f.Kind != findings.Leak {
		return nil
	}
	for _, c := range g.orphans {
		if arrays.SameLine(c.leaders[0].At, f.At) {
			return c
		}
	}
	return nil
}

// makerOfCopies returns the mapper or the repeated mapping that makes a finding's copies, or nil.
func (g *grouping) makerOfCopies(f *Finding) *cause {
	if c := g.mapperAt[f.At.Identity()]; c != nil && f.Kind == findings.SmallTransfers {
		return c
	}
	if f.found.MappedAt == nil {
		return nil
	}
	if c := g.repeatedAt[f.found.MappedAt.Identity()]; c != nil && c.covers(f) {
		return c
	}
	return nil
}

// covers reports whether all of a finding's variables are among those that the cause keeps mapped.
func (c *cause) covers(f *Finding) bool {
	return !slices.ContainsFunc(f.Variables, func(name string) bool { return !c.mapped[name] })
}

func (c *cause) kind() findings.Kind { return c.leaders[0].Kind }

func (c *cause) urgency() int { return c.leaders[0].urgency() }

// weight is the time at stake. The others mostly count the leaders' copies again, so they
// are added only where one side is an unused allocation and the other its copies.
func (c *cause) weight() (total int64) {
	for _, f := range c.leaders {
		total += f.weight()
	}
	for _, f := range c.others {
		if c.kind() != findings.RepeatedAlloc && (c.kind() == findings.UnusedAlloc || f.Kind == findings.UnusedAlloc) {
			total += f.weight()
		}
	}
	return total
}

func (c *cause) isEstimated() bool {
	return slices.ContainsFunc(c.leaders, func(f *Finding) bool { return f.Estimated })
}
