// Package compare judges one baseline against another. It imports baseline, match, model, source and text.
//
// Lines move with every edit, so the sites of the two sides are first paired by package match. kernels.go then says
// what became of each kernel, and judge.go sorts each count's changes into moves, regressions and improvements.
package compare

import (
	"maps"
	"slices"
	"strings"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// comparison is that of one test, or of two whole runs that share no test.
type comparison struct {
	*verdict
	config       *Config
	base, next   *baseline.Baseline
	pairs        []pair                  // without the ignored ones
	swapped      map[*baseline.Site]bool // see findSwapped
	ignored      []pair
	kernelStates map[*baseline.Site]kernelState // of the base's sites that have a kernel
	tookOver     map[*baseline.Site]bool        // the new run's sites to which allocations have moved
}

// wholeRuns are the two sides, each with all its tests.
type wholeRuns struct {
	base, next *baseline.Baseline
	lacking    baseline.Detail // what one side does not have as the other does
}

// Compare judges next against base.
func Compare(base, next *baseline.Baseline, config *Config) *Result {
	v := newVerdict()
	whole := wholeRuns{base: base, next: next}
	if !slices.Equal(base.Wrappers, next.Wrappers) {
		whole.lacking = baseline.Callers
		v.Outdated = true
		v.note("Work is compared by pragma, and not by caller, since the baseline has %s and the run has %s.",
			wrapperNames(base), wrapperNames(next))
	}
	if base.Schema == 1 || next.Schema == 1 {
		whole.lacking |= baseline.Callers | baseline.Lambdas
	}

	before, now := base.ByTest(), next.ByTest()
	shared := sharedTests(before, now)
	if len(shared) == 0 {
		v.compare(whole, base, next, config)
	} else {
		v.NewTests = append(v.NewTests, onlyIn(now, before)...)
		v.RemovedTests = append(v.RemovedTests, onlyIn(before, now)...)
	}
	for _, name := range shared {
		if len(before) > 1 || len(now) > 1 {
			v.test = name
		}
		v.compare(whole, before[name], now[name], config)
	}
	v.test = ""
	v.checkBudgets(next, config)
	return v.finish()
}

func wrapperNames(b *baseline.Baseline) string {
	if len(b.Wrappers) == 0 {
		return "no wrappers"
	}
	return "the wrappers " + strings.Join(b.Wrappers, ", ")
}

func onlyIn(these, others map[string]*baseline.Baseline) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(name string) bool { return others[name] != nil })
}

// compare judges a test of the runs, or the runs themselves.
func (v *verdict) compare(whole wholeRuns, base, next *baseline.Baseline, config *Config) {
	base, next, withMappings := v.alignMappings(base, next)
	c := &comparison{
		verdict:  v,
		config:   config,
		base:     base.Without(whole.lacking),
		next:     next.Without(whole.lacking),
		tookOver: map[*baseline.Site]bool{},
	}
	c.pairSites(c.checkKernels(whole, base, next))
	for _, metric := range baseline.SiteMetrics {
		c.judge(metric)
	}
	for _, p := range c.pairs {
		v.compared[p.key()] = true
		if p.moved() {
			c.change(&c.Moved, p.next, reasonMoved).Message = "was " + p.base.Label()
		}
	}
	if withMappings {
		c.checkPeaks()
	}
	c.checkScheduled()
	if config.Timing {
		c.checkTimes()
	}
	if base.Processes != next.Processes {
		c.note("The run has %s, and the baseline has %d.", text.Plural(next.Processes, "process"), base.Processes)
	}
}

// pairSites leaves the sites whose kernel fell back to the host alone, so that no other is taken for them.
func (c *comparison) pairSites(fellBack []*baseline.Site) {
	isOnHost := func(s *baseline.Site) bool { return c.kernelStates[s] == onHost }
	rest := slices.DeleteFunc(slices.Clone(c.base.Sites), isOnHost)
	all := slices.DeleteFunc(pairUp(rest, c.next.Sites), func(p pair) bool { return isLoad(p, c.base, c.next) })
	all = c.withoutHiddenMemsets(all)
	alignDeviceCopies(all, c.next)
	for _, s := range fellBack {
		all = append(all, pair{base: s})
	}
	for _, p := range all {
		if c.config.ignoresEither(p) {
			c.ignored = append(c.ignored, p)
		} else {
			c.pairs = append(c.pairs, p)
		}
	}
}
