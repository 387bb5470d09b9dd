package report

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Finding is one kind of waste at one site, in all processes.
type Finding struct {
	Kind string `json:"kind"`
	Source
	Count     uint64   `json:"count"`
	Bytes     uint64   `json:"bytes"`
	Time      int64    `json:"time_ns"`
	Variables []string `json:"variables"`
	Minor     bool     `json:"minor"`
	Remedy    string   `json:"remedy"`

	kind findings.Kind
}

type findingKey struct {
	source.Frame
	kind  findings.Kind
	minor bool
}

func (r *Report) addFindings(a *analysis.Analysis, p *model.Result) {
	r.filtered = r.filtered || !a.Filter.Everything()
	for _, f := range a.Findings.Finish(p) {
		key := findingKey{f.Site.Identity(), f.Kind, f.Minor}
		merged := r.findings[key]
		if merged == nil {
			merged = &Finding{Kind: f.Kind.String(), kind: f.Kind, Source: sourceOf(f.Site), Minor: f.Minor, Variables: []string{}}
			r.findings[key], r.Findings = merged, append(r.Findings, merged)
		}
		merged.Count, merged.Bytes, merged.Time = merged.Count+f.Count, merged.Bytes+f.Bytes, merged.Time+f.Time
		for _, name := range f.Variables {
			if !slices.Contains(merged.Variables, name) {
				merged.Variables = append(merged.Variables, name)
			}
		}
	}
}

func (r *Report) rankFindings() {
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Bytes, a.Bytes))
	})
	unsure := r.filtered || slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.Paused || p.Damaged || p.LostEvents > 0 })
	if r.total.Kernels.Count == 0 && !unsure {
		r.Findings = slices.Insert(r.Findings, 0, &Finding{Kind: findings.NoOffload.String(), kind: findings.NoOffload, Count: 1, Variables: []string{}})
	}
	for _, f := range r.Findings {
		slices.Sort(f.Variables)
		f.Remedy = f.kind.Remedy(findings.Subject{Site: f.site, Variables: f.Variables, Program: r.Processes[0].Executable})
	}
}

// Headline says what was wasted, and where.
func (f *Finding) Headline() string {
	if f.kind == findings.NoOffload {
		return f.Kind + ": no kernel ran on any device"
	}
	line := fmt.Sprintf("%s at %s: %s, %s", f.Kind, f.site.Label(), text.Plural(f.Count, "time"), text.Bytes(f.Bytes))
	if f.Time > 0 {
		line += ", " + text.Duration(f.Time) + " to save"
	}
	return line
}

// ImportantFindings leaves out the minor ones, and says what it left out.
func (r *Report) ImportantFindings(most int) (shown []*Finding, hidden string) {
	shown = slices.DeleteFunc(slices.Clone(r.Findings), func(f *Finding) bool { return f.Minor })
	shown = shown[:min(len(shown), most)]
	if n := len(r.Findings) - len(shown); n > 0 {
		hidden = "--format json has " + text.Plural(n, "smaller finding") + "."
	}
	return shown, hidden
}
