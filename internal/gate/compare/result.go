package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/gate/baseline"
	"omptel/internal/source"
)

// Result is the verdict. docs/json.md describes its JSON form.
type Result struct {
	Schema       int       `json:"schema"`
	Regressions  []*Change `json:"regressions"`
	Improvements []*Change `json:"improvements"`
	Moved        []*Change `json:"moved"`
	NewTests     []string  `json:"new_tests"`
	RemovedTests []string  `json:"removed_tests"`
	Totals       []Delta   `json:"totals"` // of all that was compared
	Notes        []string  `json:"notes"`
	Update       string    `json:"update_command,omitempty"`
	Sites        int       `json:"sites_compared"`
	Judged       []Run     `json:"judged"` // what NEW stood for

	// Outdated says that the base lacks what the other side records, or has it by other wrappers.
	Outdated bool `json:"-"`
	// WithoutMappings says that what constructs allocate and copy was left out, for at least one test.
	WithoutMappings bool `json:"without_mappings,omitempty"`
	// ShowsLess says that the new run is the side that could not show it, and so must not replace the base.
	ShowsLess bool `json:"-"`
	// Untotalled has the metrics that Totals lacks, since they depend on the schedule and one side is a file.
	Untotalled map[baseline.Metric]bool `json:"-"`
}

// Changed reports whether the result lists anything.
func (r *Result) Changed() bool {
	return len(r.Regressions)+len(r.Improvements)+len(r.Moved)+len(r.NewTests)+len(r.RemovedTests) > 0
}

// OverBudget reports whether there is a regression that a new baseline would not mend.
func (r *Result) OverBudget() bool {
	return slices.ContainsFunc(r.Regressions, func(c *Change) bool { return c.Reason == reasonBudget })
}

// Change is what happened at one site, or to the whole run.
type Change struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Function string   `json:"function"`
	Kind     string   `json:"kind"`
	Reason   string   `json:"reason"`
	Message  string   `json:"message"`
	Metrics  []Delta  `json:"metrics"`
	Tests    []string `json:"tests,omitempty"` // in which it happened, if the run has several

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
	reasonGrew       = "grew"
	reasonShrank     = "shrank"
	reasonMoved      = "moved"
	reasonVanished   = "vanished"
	reasonRemoved    = "removed"
	reasonSingleTeam = "single_team"
	reasonPeak       = "peak"
	reasonBudget     = "budget"
	reasonTime       = "time"
)

// verdict is a Result in the making. Each test's comparison adds to it, and
// what several tests say of one site becomes one change.
type verdict struct {
	*Result
	changes   map[changeKey]*Change
	compared  map[siteKey]bool
	test      string              // that is being compared, if there are several
	noteTests map[string][]string // by the note
}

// siteKey tells a removed site from a new one that has taken its line.
type siteKey struct {
	baseline.Key
	removed bool
}

type changeKey struct {
	list *[]*Change
	siteKey
	reason string
}

// newVerdict makes the lists empty and not nil, so that the JSON has no null.
func newVerdict() *verdict {
	return &verdict{
		Result: &Result{
			Schema:       1,
			Regressions:  []*Change{},
			Improvements: []*Change{},
			Moved:        []*Change{},
			NewTests:     []string{},
			RemovedTests: []string{},
			Totals:       []Delta{},
			Notes:        []string{},
			Untotalled:   map[baseline.Metric]bool{},
		},
		changes:   map[changeKey]*Change{},
		compared:  map[siteKey]bool{},
		noteTests: map[string][]string{},
	}
}

func (v *verdict) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	tests, known := v.noteTests[note]
	if !known {
		v.Notes = append(v.Notes, note)
	}
	v.noteTests[note] = v.withTest(tests)
}

func (v *verdict) withTest(tests []string) []string {
	if v.test == "" || len(tests) > 0 && tests[len(tests)-1] == v.test {
		return tests
	}
	return append(tests, v.test)
}

// change returns the entry of a list for a site of the new run, and a reason. A nil site is the whole run.
func (v *verdict) change(list *[]*Change, site *baseline.Site, reason string) *Change {
	return v.changeOf(list, pair{next: site}, reason)
}

func (p pair) key() siteKey {
	if p.site() == nil {
		return siteKey{}
	}
	return siteKey{p.site().Key(), p.next == nil}
}

func (v *verdict) changeOf(list *[]*Change, p pair, reason string) *Change {
	key := changeKey{list, p.key(), reason}
	change := v.changes[key]
	if change == nil {
		change = newChange(p.site(), reason)
		if p.site() != nil && p.next == nil {
			change.Label += " in the baseline"
		} else if p.site() == nil && v.test != "" {
			change.Label = "the whole test"
		}
		v.changes[key] = change
		*list = append(*list, change)
	}
	change.Tests = v.withTest(change.Tests)
	return change
}

func newChange(site *baseline.Site, reason string) *Change {
	change := &Change{Reason: reason, Metrics: []Delta{}, Label: "the whole run"}
	if site != nil {
		site = cmp.Or(site.Origin, site)
		kind := site.Kind
		if site.Caller != nil {
			kind += " in " + source.ShortName(source.WithoutTemplateArguments(site.Function))
		}
		place := site.Blamed()
		change.File, change.Line, change.Function = place.File, place.Line, place.Function
		change.Kind = site.Kind
		change.Label = site.Label() + " (" + kind + ")"
	}
	return change
}

// add weighs an operation as 64 KiB, about what a link moves in one's latency.
func (c *Change) add(d Delta) {
	weight := float64(d.distance())
	if !d.Metric.IsBytes() && d.Metric != metricTime {
		weight *= 64 << 10
	}
	c.Metrics = addDelta(c.Metrics, d)
	c.weight += weight
}

// addDelta adds up what several tests say of a metric. Peaks do not add up, so the one that changed most is kept.
func addDelta(list []Delta, d Delta) []Delta {
	i := slices.IndexFunc(list, func(other Delta) bool { return other.Metric == d.Metric })
	switch {
	case i < 0:
		return append(list, d)
	case d.Metric != baseline.PeakBytes:
		list[i].Base += d.Base
		list[i].New += d.New
	case d.distance() > list[i].distance():
		list[i] = d
	}
	return list
}

func (d Delta) distance() uint64 { return max(d.Base, d.New) - min(d.Base, d.New) }

// finish puts the changes into words, worst first.
func (v *verdict) finish() *Result {
	v.Sites = len(v.compared)
	v.Totals = slices.DeleteFunc(v.Totals, func(d Delta) bool { return v.Untotalled[d.Metric] })
	for _, list := range [][]*Change{v.Regressions, v.Improvements, v.Moved} {
		for _, change := range list {
			change.describe()
		}
		slices.SortStableFunc(list, func(a, b *Change) int { return cmp.Compare(b.weight, a.weight) })
	}
	for i, note := range v.Notes {
		if tests := v.noteTests[note]; len(tests) > 0 {
			v.Notes[i] = "In " + TestNames(tests) + ": " + strings.ToLower(note[:1]) + note[1:]
		}
	}
	return v.Result
}
