// Package compare judges one baseline against another. It imports baseline,
// model and text.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// Result is the verdict. docs/ci.md describes its JSON form.
type Result struct {
	Schema       int       `json:"schema"`
	Regressions  []*Change `json:"regressions"`
	Improvements []*Change `json:"improvements"`
	Moved        []*Change `json:"moved"`
	Notes        []string  `json:"notes"`
	Update       string    `json:"update_command,omitempty"`
	Sites        int       `json:"sites_compared"`
	Judged       []Run     `json:"judged"` // what NEW stood for
}

// Change is what happened at one site, or to the whole run.
type Change struct {
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Function string  `json:"function"`
	Kind     string  `json:"kind"`
	Reason   string  `json:"reason"`
	Message  string  `json:"message"`
	Metrics  []Delta `json:"metrics"`

	Label   string   `json:"-"` // the site and its kind, for people
	Details []string `json:"-"` // the parts of Message

	weight float64 // roughly the bytes that it is worth
}

// Delta is one metric in both runs. For a budget, Base is the budget.
type Delta struct {
	Metric baseline.Metric `json:"metric"`
	Base   uint64          `json:"base"`
	New    uint64          `json:"new"`
}

// The reasons.
const (
	reasonGrew     = "grew"
	reasonShrank   = "shrank"
	reasonMoved    = "moved"
	reasonVanished = "vanished"
	reasonPeak     = "peak"
	reasonBudget   = "budget"
	reasonTime     = "time"
)

type comparison struct {
	*Result
	config     *Config
	base, next *baseline.Baseline
	pairs      []pair
	changes    map[changeKey]*Change
}

type changeKey struct {
	site   *baseline.Site
	reason string
}

// Compare judges next against base.
func Compare(base, next *baseline.Baseline, config *Config) *Result {
	c := &comparison{
		Result: &Result{Schema: 1, Regressions: []*Change{}, Improvements: []*Change{}, Moved: []*Change{}, Notes: []string{}},
		config: config, base: base, next: next, changes: map[changeKey]*Change{},
	}
	all := slices.DeleteFunc(match(base.Sites, next.Sites), func(p pair) bool { return isLoad(p, base, next) })
	alignDeviceCopies(all, next)
	c.pairs = slices.DeleteFunc(slices.Clone(all), func(p pair) bool { return config.ignores(p.base) || config.ignores(p.next) })
	c.Sites = len(c.pairs)

	c.checkOffloading()
	for _, metric := range baseline.SiteMetrics {
		c.judge(metric)
	}
	for _, p := range c.pairs {
		if p.base != nil && p.next != nil && (p.base.File != p.next.File || p.base.Function != p.next.Function) {
			c.change(&c.Moved, p.next, reasonMoved).Message = "was " + p.base.Label()
		}
	}
	c.checkPeaks(all)
	c.checkScheduled()
	c.checkBudgets()
	if config.Timing {
		c.checkTimes()
	}
	if base.Processes != next.Processes {
		c.note("The run has %s, and the baseline has %d.", text.Plural(next.Processes, "process"), base.Processes)
	}
	for _, list := range [][]*Change{c.Regressions, c.Improvements, c.Moved} {
		for _, change := range list {
			change.describe()
		}
		slices.SortStableFunc(list, func(a, b *Change) int { return cmp.Compare(b.weight, a.weight) })
	}
	return c.Result
}

func (c *comparison) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// change returns the entry of a list for a site and a reason. A nil site is the whole run.
func (c *comparison) change(list *[]*Change, site *baseline.Site, reason string) *Change {
	key := changeKey{site, reason}
	if existing := c.changes[key]; existing != nil && slices.Contains(*list, existing) {
		return existing
	}
	change := &Change{Reason: reason, Metrics: []Delta{}, Label: "the whole run"}
	if site != nil {
		change.File, change.Line, change.Function, change.Kind = site.File, site.Line, site.Function, site.Kind
		change.Label = site.Label() + " (" + site.Kind + ")"
	}
	c.changes[key], *list = change, append(*list, change)
	return change
}

// add weighs an operation as 64 KiB, about what a link moves in one's latency.
func (c *Change) add(d Delta) {
	weight := float64(max(d.Base, d.New) - min(d.Base, d.New))
	if !d.Metric.IsBytes() && d.Metric != metricTime {
		weight *= 64 << 10
	}
	c.Metrics, c.weight = append(c.Metrics, d), c.weight+weight
}

const vanishedWeight = 1e30

func (c *comparison) total(m baseline.Metric) (d Delta) {
	d.Metric = m
	for _, p := range c.pairs {
		d.Base, d.New = d.Base+value(p.base, m), d.New+value(p.next, m)
	}
	return d
}

func (c *comparison) checkOffloading() {
	if d := c.total(baseline.Kernels); d.Base > 0 && d.New == 0 {
		change := c.change(&c.Regressions, nil, reasonVanished)
		change.add(d)
		change.Message, change.weight = "offloading vanished: no kernel ran on any device (omptel doctor says why)", 2*vanishedWeight
	}
}

// shift is how much of a metric a site gained or lost that no move explains yet.
type shift struct {
	pair
	Delta
	left uint64
}

// judge sorts one metric's changes into moves, regressions and improvements.
// An improvement at one site excuses growth at another only if the work can
// have moved there, so it hides no regression.
func (c *comparison) judge(m baseline.Metric) {
	var gains, losses []*shift
	var balance int64
	for _, p := range c.pairs {
		d, exact := c.exactCounts(p, m)
		if !exact {
			continue
		}
		switch {
		case d.New > d.Base:
			gains = append(gains, &shift{p, d, d.New - d.Base})
		case d.New < d.Base:
			losses = append(losses, &shift{p, d, d.Base - d.New})
		}
		balance += int64(d.New - d.Base)
	}
	for _, gain := range gains {
		// A kernel that has left the device is not excused by more launches of an old one.
		donors := slices.DeleteFunc(slices.Clone(losses), func(loss *shift) bool {
			return m == baseline.Kernels && loss.New == 0 && gain.Base > 0
		})
		if i := slices.IndexFunc(donors, func(loss *shift) bool { return loss.left == gain.left }); i >= 0 {
			donors = donors[i : i+1]
		} else if balance != 0 {
			donors = slices.DeleteFunc(donors, func(loss *shift) bool { return !mayHaveMoved(loss, gain) })
		}
		// A new site has no past, so its tolerance is a share of the total.
		reference := cmp.Or(gain.Base, c.total(m).Base)
		switch {
		case cover(gain, donors):
			c.change(&c.Moved, gain.site(), reasonMoved).add(gain.Delta)
		case gain.left > c.config.allowance(m, reference):
			change := c.change(&c.Regressions, gain.site(), reasonGrew)
			if change.add(gain.Delta); gain.base == nil {
				change.Message = "a new site"
			}
		}
	}
	for _, loss := range losses {
		switch {
		case loss.left == 0:
			c.change(&c.Moved, loss.site(), reasonMoved).add(loss.Delta)
		case m == baseline.Kernels && loss.New == 0 && loss.left == loss.Base:
			change := c.change(&c.Regressions, loss.site(), reasonVanished)
			change.add(loss.Delta)
			change.Message, change.weight = "this kernel no longer runs on a device", vanishedWeight
		case c.changes[changeKey{loss.site(), reasonVanished}] == nil && c.changes[changeKey{nil, reasonVanished}] == nil:
			c.change(&c.Improvements, loss.site(), reasonShrank).add(loss.Delta)
		}
	}
}

// mayHaveMoved is true for a construct that replaces another, and for a mapping
// hoisted to a construct that runs less often.
func mayHaveMoved(loss, gain *shift) bool {
	replaces := gain.base == nil && (loss.next == nil || loss.base.Function == gain.next.Function)
	runsNoMore := gain.base == nil || gain.next.Count <= gain.base.Count
	return replaces || gain.Metric != baseline.Kernels && runsNoMore && gain.next.Count < loss.base.Count
}

// cover takes a gain from the donors' losses, if those are enough.
func cover(gain *shift, donors []*shift) bool {
	var available uint64
	for _, donor := range donors {
		available += donor.left
	}
	if available < gain.left {
		return false
	}
	for _, donor := range donors {
		taken := min(donor.left, gain.left)
		donor.left, gain.left = donor.left-taken, gain.left-taken
	}
	return true
}
