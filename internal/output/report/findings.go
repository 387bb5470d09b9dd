package report

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Finding is one kind of waste or of mistake at one site, in all processes.
type Finding struct {
	Kind string `json:"kind"`
	Source
	Count         uint64   `json:"count"`
	Bytes         uint64   `json:"bytes"`
	Time          int64    `json:"time_ns"`
	Saving        int64    `json:"saving_ns"`
	Estimated     bool     `json:"saving_estimated"`
	Loop          *Source  `json:"loop,omitempty"`
	Variables     []string `json:"variables"`
	MoreVariables bool     `json:"more_variables,omitempty"`
	Minor         bool     `json:"minor"`
	Remedy        string   `json:"remedy"`

	found   findings.Finding
	loop    findings.Loop
	subject string // what was seen, for a finding that has no site
}

type findingKey struct {
	source.Frame
	kind  findings.Kind
	minor bool
}

func (r *Report) addFindings(a *analysis.Analysis, p *model.Result) {
	for _, f := range append(a.Mistakes.Finish(p), a.Findings.Finish(p)...) {
		key := findingKey{f.Site.Identity(), f.Kind, f.Minor}
		merged := r.findings[key]
		if merged == nil {
			merged = &Finding{Kind: f.Kind.String(), Source: sourceOf(f.Site), found: findings.Finding{Kind: f.Kind, Site: f.Site, Minor: f.Minor}}
			r.findings[key], r.Findings = merged, append(r.Findings, merged)
		}
		merged.found.Merge(f)
	}
}

func (r *Report) rankFindings() {
	var adviser findings.Adviser
	for _, f := range r.Findings {
		r.judge(f, &adviser)
	}
	if f := r.sharedDevice(); f != nil {
		r.Findings = append(r.Findings, f)
	}
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.Bytes, a.Bytes))
	})
	unsure := r.narrowed || len(r.Unreadable) > 0 || slices.ContainsFunc(r.Processes, func(p *Process) bool {
		return p.Paused || p.DroppedTime > 0 || p.lacksEvents() || p.Running || p.Unfinished > 0
	})
	if r.total.Kernels.Count == 0 && !unsure {
		remedy := "To learn why: omptel doctor -- " + text.ShellWord(text.Valid(r.Processes[0].Executable))
		r.Findings = slices.Insert(r.Findings, 0, &Finding{
			Kind: findings.NoOffload.String(), Count: 1, Variables: []string{}, Remedy: remedy, found: findings.Finding{Kind: findings.NoOffload},
			subject: "no kernel ran on any device",
		})
	}
	r.groupByCause(&adviser)
}

// judge fills in a finding, but for the remedy that it may share with others.
func (r *Report) judge(f *Finding, adviser *findings.Adviser) {
	const manyTimes = 1000
	found := &f.found
	if found.Operations > 0 {
		f.Saving, f.Estimated = found.Over(r.Link), found.Estimated
	}
	if found.Kind == findings.RepeatedAlloc && found.Count >= manyTimes && f.Saving >= r.runTime()/10 {
		found.Minor = false // each costs little, but together they matter
	}
	f.Count, f.Bytes, f.Time, f.Minor = found.Count, found.Bytes, found.Time, found.Minor
	f.Variables, f.MoreVariables = append([]string{}, found.Variables...), found.MoreVariables
	if f.loop = adviser.Loop(found, r.Link); f.loop.Site != nil {
		f.Loop = new(sourceOf(f.loop.Site))
	}
}

// urgency is 1 for what comes before any waste.
func (f *Finding) urgency() int {
	if f.found.Kind.IsMistake() || f.found.Kind == findings.NoOffload {
		return 1
	}
	return 0
}

// weight is the time at stake.
func (f *Finding) weight() int64 {
	if !f.found.Kind.HasSaving() {
		return f.Time
	}
	return f.Saving
}
