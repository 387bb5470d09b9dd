package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// A plan keeps an array on the device throughout some statements. The constructs' own clauses stay, and then copy
// nothing. Between any two statements in there, the device has the current values: each place at which the host may
// touch the array has an update from the device before it, and one to the device after it if it may write.
// So the plan holds in whatever order those places run, and not only in the order that the run took.
//
// This file chooses the statements. region.go and lifetime.go map the array around them, directions.go says which
// way, and updates.go places the updates. trim.go is for an array that is mapped only once.

// attempt is one of the ways to plan an array. If its edits fail the check, the next is tried.
type attempt struct {
	skips      int  // how many of the outermost places for a region to pass over
	isCautious bool // it copies both ways, by all names, and maps the whole allocation
	redoes     bool // it replaces the program's own updates
}

// plan is the edits for one array.
type plan struct {
	edits
	guards []string   // where an update is for code that did not run
	shared []*subject // the arrays that they serve
}

func (p *plan) merge(other *plan) {
	p.add(other.edits)
	p.guards = append(p.guards, other.guards...)
	p.shared = append(p.shared, other.shared...)
}

var errNoName = errors.New("no name for it")

// planner plans for the arrays of one run.
type planner struct {
	*sources
	byName       map[nameAt][]*subject
	byAllocation map[place][]*subject
	known        map[string]*marks
}

type nameAt struct {
	routine *statement
	base    string
}

func newPlanner(src *sources, arrays []*subject) *planner {
	p := &planner{src, map[nameAt][]*subject{}, map[place][]*subject{}, map[string]*marks{}}
	for _, a := range arrays {
		p.byAllocation[a.allocatedAt()] = append(p.byAllocation[a.allocatedAt()], a)
		for _, c := range a.constructs {
			for i, call := range c.calls {
				for _, s := range c.bases[i] {
					at := nameAt{call.Routine(), s.Base.String()}
					if known := p.byName[at]; len(known) == 0 || known[len(known)-1] != a {
						p.byName[at] = append(known, a)
					}
				}
			}
		}
	}
	return p
}

// planning is one attempt for one array.
type planning struct {
	*planner
	attempt
	array   *subject
	result  plan
	refusal error // of the outermost place that was no good
}

// plan may return both edits and why there are no better ones.
func (p *planner) plan(a *subject, how attempt) (*plan, error) {
	if err := p.canEdit(a); err != nil {
		return &plan{}, err
	}
	t := &planning{planner: p, attempt: how, array: a}
	t.hoist(a.constructs, 0)
	return &t.result, t.refusal
}

func (p *planner) canEdit(a *subject) error {
	if !a.isLocated {
		return errors.New("a construct of it is in a file that omptel cannot read, or may not change")
	} else if a.isJudged {
		return errors.New("it has a mistake that --ignore passes over")
	}
	for path, text := range p.unreadable {
		isNamed := func(k key) bool { return k.routine == nil && strings.Contains(text, strings.ToLower(k.name)) }
		if slices.ContainsFunc(a.keys, isNamed) {
			return fmt.Errorf("%s may use it, and omptel cannot read that file", path)
		}
	}
	return nil
}

// hoist plans for some constructs, whose paths are the same up to an index. It tries the loops around them all from
// the outside in, then the statements from the first of them to the last, and then each of those.
func (t *planning) hoist(group []*construct, from int) {
	var allocations uint64
	for _, c := range group {
		allocations += c.allocations
	}
	if allocations <= t.array.instances {
		t.trim(group)
		return
	}
	shared := sharedPath(group, from)
	for _, s := range group[0].path[from:shared] {
		if s.Kind == outline.Loop && t.try(group, s, s) {
			return
		}
	}
	if slices.ContainsFunc(group, func(c *construct) bool { return len(c.path) == shared }) {
		t.trim(group)
		return
	}
	parts := splitAt(group, shared)
	if t.tryAcross(parts, shared) {
		return
	}
	for _, part := range parts {
		t.hoist(part, shared)
	}
}

// sharedPath is how many statements the constructs' paths have in common, which is at least some.
func sharedPath(group []*construct, least int) int {
	shared := len(group[0].path)
	for _, c := range group {
		i := least
		for i < min(shared, len(c.path)) && c.path[i] == group[0].path[i] {
			i++
		}
		shared = i
	}
	return shared
}

// splitAt groups constructs by their statement at an index of their paths, in the order of the source.
func splitAt(group []*construct, at int) (parts [][]*construct) {
	index := map[*statement]int{}
	for _, c := range group {
		i, isKnown := index[c.path[at]]
		if !isKnown {
			i = len(parts)
			index[c.path[at]], parts = i, append(parts, nil)
		}
		parts[i] = append(parts[i], c)
	}
	slices.SortStableFunc(parts, func(a, b []*construct) int { return a[0].path[at].Start - b[0].path[at].Start })
	return parts
}

// tryAcross tries one region around several statements, but for those at its ends that allocate or free the array.
func (t *planning) tryAcross(parts [][]*construct, at int) bool {
	first, last := parts[0][0].path[at], parts[len(parts)-1][0].path[at]
	if slices.ContainsFunc(parts, func(part []*construct) bool { return part[0].path[at].Parent != first.Parent }) {
		caller := parts[0][0].path[max(0, at-1)] // which calls several routines
		return at > 0 && t.try(slices.Concat(parts...), caller, caller)
	}
	m := t.marksFor([]*subject{t.array})
	for _, end := range []int{0, len(parts) - 1} {
		if m.of(parts[end][0].path[at]).all&(allocated|freed) != 0 {
			t.hoist(parts[end], at)
			t.hoist(slices.Concat(slices.Delete(parts, end, end+1)...), at)
			return true
		}
	}
	return t.try(slices.Concat(parts...), first, last)
}

// try plans a region around some statements, in the way that fits best, and reports whether it could.
func (t *planning) try(group []*construct, first, last *statement) bool {
	first, last = widen(first, last)
	var found *plan
	var err error
	if around := dataRegionAround(first); t.launched[around] && !t.isCautious {
		found, _ = t.region(group, around, around, true)
	}
	if found == nil {
		found, err = t.region(group, first, last, false)
	}
	if errors.Is(err, errNoName) && len(group) == len(t.array.constructs) {
		found = t.lifetime(group[0].path)
	}
	switch {
	case found == nil:
		t.refusal = cmp.Or(t.refusal, err)
		return false
	case t.skips > 0:
		t.skips--
		return false
	}
	t.result.merge(found)
	return true
}

// sharers lists the arrays that go by the same names in a routine. An edit there is for them all.
func (t *planning) sharers(names []section, routine *statement) []*subject {
	all := []*subject{t.array}
	for _, s := range names {
		all = append(all, t.byName[nameAt{routine, s.Base.String()}]...)
	}
	return distinct(all)
}

func distinct(arrays []*subject) []*subject {
	slices.SortFunc(arrays, func(a, b *subject) int { return a.number - b.number })
	return slices.Compact(arrays)
}

func (t *planning) marksFor(arrays []*subject) *marks {
	id := fmt.Append(nil, t.redoes)
	for _, a := range arrays {
		id = fmt.Append(id, " ", a.number)
	}
	if t.known[string(id)] == nil {
		t.known[string(id)] = t.newMarks(arrays)
		t.known[string(id)].markAll(t.redoes)
	}
	return t.known[string(id)]
}
