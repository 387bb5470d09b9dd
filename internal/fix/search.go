package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/internal/source/outline"
	"omptel/internal/text"
)

const mostTrials = 24

// candidate is an array that may gain, with its plan.
type candidate struct {
	*subject
	plan     *plan
	attempts []attempt // those that are left
	tried    map[string]bool
	why      string // the first reason against a plan
	isShort  bool   // the plan is for an inner place, or a part
	isStuck  bool   // that is another than that it gains nothing
}

// search finds the plans that pass together. It tries all at once. After a failure it goes on with the next attempt
// for the arrays that are to blame, and where that is not known with each half of them.
type search struct {
	*fixer
	planner      *planner
	before       *observation
	after        *observation // with the accepted plans
	subjects     []*subject
	candidates   []*candidate
	accepted     []*candidate
	isRepeatable bool
}

func newSearch(f *fixer, before *observation) *search {
	subjects := f.sources.subjectsOf(before)
	s := &search{fixer: f, subjects: subjects, planner: newPlanner(f.sources, subjects), before: before, after: before}
	for _, a := range subjects {
		if a.moved() <= a.needed {
			continue
		}
		c := &candidate{subject: a, tried: map[string]bool{"": true}}
		for skips := range 3 {
			c.attempts = append(c.attempts, attempt{skips: skips}, attempt{skips: skips, isCautious: true})
		}
		// A few updates may well be right, as of a part of it.
		if a.hasUpdates() && a.moved() > a.needed+2*a.bytes {
			c.attempts = slices.Insert(c.attempts, 0, attempt{redoes: true})
		}
		s.candidates = append(s.candidates, c)
		s.advance(c)
	}
	s.dropLoneScalars()
	return s
}

// dropLoneScalars lets a scalar join the region of an array, and gives it none of its own.
func (s *search) dropLoneScalars() {
	large := map[[2]*statement]bool{}
	for _, c := range s.candidates {
		for _, r := range cmp.Or(c.plan, new(plan)).regions {
			large[[2]*statement{r.first, r.last}] = large[[2]*statement{r.first, r.last}] || !c.isSmall()
		}
	}
	isLone := func(r region) bool { return !large[[2]*statement{r.first, r.last}] }
	hasLarge := slices.ContainsFunc(s.subjects, func(a *subject) bool { return !a.isSmall() })
	for _, c := range s.candidates {
		if hasLarge && c.plan != nil && slices.ContainsFunc(c.plan.regions, isLone) {
			c.plan = nil
		}
	}
}

// advance gives an array its next plan that differs from the earlier ones, or none.
func (s *search) advance(c *candidate) {
	for c.plan = nil; c.plan == nil && len(c.attempts) > 0; c.attempts = c.attempts[1:] {
		found, refusal := s.planner.plan(c.subject, c.attempts[0])
		if refusal != nil && c.why == "" {
			c.why, c.isStuck = refusal.Error(), !c.isSmall()
		}
		if !c.tried[found.String()] {
			c.tried[found.String()], c.plan = true, found
			c.isShort = refusal != nil || c.attempts[0].skips > 0
		}
	}
}

func (s *search) edits(more []*candidate) (all edits) {
	for _, c := range slices.Concat(s.accepted, more) {
		all.add(c.plan.edits)
	}
	return all
}

func (s *search) run(ctx context.Context) error {
	groups := [][]*candidate{slices.Clone(s.candidates)}
	for trials := 0; len(groups) > 0; {
		group := slices.DeleteFunc(groups[0], func(c *candidate) bool { return c.plan == nil })
		groups = groups[1:]
		if len(group) == 0 {
			continue
		}
		trials++
		if trials > mostTrials {
			s.reject(group, verdict{why: fmt.Sprint("omptel has given up after ", mostTrials, " trials")}, true)
			continue
		}
		s.Progress("checking the edits for " + text.FirstFew(labels(group), 4))
		blamed, after, err := s.check(ctx, group)
		if err != nil {
			return err
		}
		if why := blamed[nil].why; why != "" {
			s.Progress("not passed: " + why)
		}
		known := slices.DeleteFunc(slices.Clone(group), func(c *candidate) bool { return blamed[c].why == "" })
		switch {
		case len(blamed) == 0:
			s.accepted, s.after = append(s.accepted, group...), after
		case len(known) > 0:
			for _, c := range known {
				s.reject([]*candidate{c}, blamed[c], false)
			}
			groups = slices.Insert(groups, 0, group)
		case len(group) == 1:
			s.reject(group, blamed[nil], false)
			groups = slices.Insert(groups, 0, group)
		default:
			groups = slices.Insert(groups, 0, slices.Clone(group[:len(group)/2]), slices.Clone(group[len(group)/2:]))
		}
	}
	return nil
}

func labels(group []*candidate) (names []string) {
	for _, c := range group {
		names = append(names, c.label)
	}
	return names
}

// verdict is why a plan has not passed.
type verdict struct {
	why       string
	gainsNone bool // it was right otherwise
}

func (s *search) reject(group []*candidate, v verdict, forGood bool) {
	for _, c := range group {
		if c.why == "" {
			c.why, c.isStuck = v.why, !v.gainsNone
		}
		// Caution only adds copies.
		c.attempts = slices.DeleteFunc(c.attempts, func(a attempt) bool { return forGood || v.gainsNone && a.isCautious })
		s.advance(c)
	}
}

// check tries some plans along with the accepted ones. It returns a verdict for each that is to blame, and under nil
// one for them all. It fails only if no patch can be checked.
func (s *search) check(ctx context.Context, group []*candidate) (map[*candidate]verdict, *observation, error) {
	after, err := s.try(ctx, s.mends, s.edits(group))
	if ctx.Err() != nil {
		return nil, nil, err
	}
	blamed := map[*candidate]verdict{}
	blame := func(why string, test func(*subject) bool) {
		blamed[nil] = verdict{why: "with its edit, " + why}
		for _, c := range group {
			if test(c.subject) || slices.ContainsFunc(c.plan.shared, test) {
				blamed[c] = blamed[nil]
			}
		}
	}
	nobody := func(*subject) bool { return false }
	var failed *failure
	switch {
	case errors.As(err, &failed):
		name := failed.culprit(s.copy.edited)
		blame(failed.brief()+choose(name == "", "", ", at "+name), nobody)
		for _, c := range group {
			if outline.Lex(c.plan.String(), false).Has(strings.TrimSuffix(name, "_data")) {
				blamed[c] = blamed[nil]
			}
		}
	case err != nil:
		blame(err.Error(), nobody)
	case len(after.mistakes) > 0:
		blame(fmt.Sprint("the run has the mistake ", after.mistakes[0].Kind), func(a *subject) bool {
			return after.arrays[a.key] != nil && len(after.arrays[a.key].slips) > 0
		})
	case !maps.Equal(after.values, s.before.values):
		if err := s.checkRepeatable(ctx, after); err != nil {
			return nil, nil, err
		}
		blame("the host reads other values at "+firstDifference(s.before, after).String(), nobody)
	default:
		s.blameWaste(group, after, blamed)
	}
	return blamed, after, nil
}

func (s *search) blameWaste(group []*candidate, after *observation, blamed map[*candidate]verdict) {
	noGain := verdict{"a region, with the copies that the host needs, would move no fewer bytes", true}
	for _, c := range group {
		var was, is uint64
		for _, a := range distinct(append(c.plan.shared, c.subject)) {
			was, is = was+a.moved(), is+cmp.Or(after.arrays[a.key], a.array).moved()
		}
		if is >= was && c.plan.guards != nil {
			places := text.FirstFew(c.plan.guards, 3)
			blamed[c] = verdict{places + " may touch it on other input, and updates there cost what a region saves", true}
		} else if is >= was {
			blamed[c] = noGain
		}
	}
	if after.moved > s.after.moved || after.moved >= s.before.moved {
		blamed[nil] = noGain
	}
}

func firstDifference(a, b *observation) place {
	places := slices.Concat(slices.Collect(maps.Keys(a.values)), slices.Collect(maps.Keys(b.values)))
	places = slices.DeleteFunc(places, func(at place) bool { return a.values[at] == b.values[at] })
	return slices.MinFunc(places, func(a, b place) int { return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line) })
}

// checkRepeatable runs what has just run once more, the first time that values differ.
func (s *search) checkRepeatable(ctx context.Context, last *observation) error {
	if s.isRepeatable {
		return nil
	}
	s.Progress("running it again, since its values differ")
	again, err := s.observe(ctx)
	if err == nil && !maps.Equal(again.values, last.values) {
		return fmt.Errorf("the program reads other values in each run, as at %s, so no patch can be checked; "+
			"give it a fixed seed, and an order of its sums that does not vary", firstDifference(last, again))
	}
	s.isRepeatable = true
	return ctx.Err()
}

// tell fills in the result's figures.
func (s *search) tell(original *observation) {
	r := &s.result
	r.Before, r.After = original.moved, s.after.moved
	byKey := map[string]*candidate{}
	for _, c := range s.candidates {
		byKey[c.key] = c
		r.HasFailed = r.HasFailed || c.isStuck && len(s.accepted) == 0 && s.mends.isEmpty()
	}
	names := map[string]string{}
	for _, a := range s.subjects {
		names[a.key] = a.label
	}
	for _, a := range original.byBytes() {
		if len(a.names) == 0 {
			continue
		}
		after := cmp.Or(s.after.arrays[a.key], a)
		name := cmp.Or(names[a.key], a.names[0])
		row := Array{Name: name, Bytes: a.bytes, Needed: after.needed, Before: a.cost, After: after.cost}
		if c := byKey[a.key]; c != nil && c.plan != nil {
			row.Guards = c.plan.guards
		}
		if c := byKey[a.key]; c != nil && (c.plan == nil || c.isShort) {
			row.Why = c.why
		}
		if a.moved() != after.moved() || a.moved() > 0 && !a.isSmall() {
			r.Arrays = append(r.Arrays, row)
		}
	}
}
