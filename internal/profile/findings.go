package profile

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/hoist"
	"omptel/internal/analysis/mistakes"
	"omptel/internal/model"
	"omptel/internal/profile/prose"
	"omptel/internal/profile/remedy"
	"omptel/internal/source"
)

// Finding is one kind of waste or of mistake at one site, in all processes.
type Finding struct {
	Kind findings.Kind `json:"kind"`
	Source
	Count         uint64     `json:"count"`
	Bytes         uint64     `json:"bytes"`
	Time          int64      `json:"time_ns"`
	Saving        int64      `json:"saving_ns"`
	Estimated     bool       `json:"saving_estimated"`
	Loop          *Source    `json:"loop,omitempty"`
	Access        *Source    `json:"access,omitempty"`
	Callers       []Source   `json:"callers,omitempty"` // of the access
	WrittenAt     *Source    `json:"written_at,omitempty"`
	Variables     []string   `json:"variables"`
	MoreVariables bool       `json:"more_variables,omitempty"`
	Minor         bool       `json:"minor"`
	Remedy        prose.Text `json:"remedy"`

	found   findings.Finding
	cases   []mistakes.Case // of a mistake, in the first process that made it
	moments []Moment        // at which each process first made it
	loop    hoist.Loop
	program remedy.Program // of the first process that has it
	subject string         // what was seen, for a finding that has no site
}

type findingKey struct {
	source.Frame
	kind  findings.Kind
	minor bool
	array arrays.Key
}

func (r *Profile) addFindings(a *analysis.Analysis, result *model.Result, p *Process) {
	r.ignoring = a.Filter.Ignored
	for _, mistake := range a.Mistakes.Finish(result) {
		if first := &mistake.Cases[0]; first.IsIgnoredBy(&a.Filter) {
			r.ignored[findingKey{Frame: cmp.Or(first.AccessAt(), first.Site).Identity(), kind: mistake.Kind}] = true
			continue
		}
		merged := r.merge(&mistake.Finding, mistake.Array)
		if merged.cases == nil {
			merged.setCases(mistake.Cases)
		}
		merged.moments = append(merged.moments, Moment{p, mistake.Cases[0].Time, mistake.Cases[0].Time})
	}
	program := remedy.Program{Executable: result.Executable, OnGPU: placementOf(a, result).onGPU}
	for _, waste := range a.Findings.Finish(result) {
		if a.Filter.Ignores(waste.Site) {
			r.ignored[findingKey{Frame: waste.Site.Identity(), kind: waste.Kind}] = true
			continue
		}
		merged := r.merge(waste, arrays.Key{})
		merged.program = cmp.Or(merged.program, program)
	}
}

func (f *Finding) setCases(cases []mistakes.Case) {
	f.cases = cases
	for i, frame := range cases[0].Access {
		if i == 0 {
			f.Access = new(accessOf(frame))
		} else {
			f.Callers = append(f.Callers, accessOf(frame))
		}
	}
	if at := cases[0].Written; at != nil {
		f.WrittenAt = new(accessOf(at))
	}
}

// accessOf gives an instruction without a line that of its neighbour. Its address then says so.
func accessOf(site *source.Site) Source {
	s := sourceOf(site)
	s.Line = cmp.Or(s.Line, site.NearLine)
	return s
}

// IsOf reports whether the finding is of a kind. The observer reports an ignored map by the read that it spoils.
func (f *Finding) IsOf(kind findings.Kind) bool {
	return f.Kind == kind ||
		kind == findings.IgnoredMap && slices.ContainsFunc(f.cases, func(c mistakes.Case) bool { return c.IsIgnoredMap })
}

func (r *Profile) merge(f *findings.Finding, array arrays.Key) *Finding {
	key := findingKey{f.Site.Identity(), f.Kind, f.Minor, array}
	merged := r.findings[key]
	if merged == nil {
		merged = &Finding{Kind: f.Kind, Source: sourceOf(f.Site)}
		merged.found = findings.Finding{Kind: f.Kind, Site: f.Site, Minor: f.Minor}
		r.findings[key] = merged
		r.Findings = append(r.Findings, merged)
	}
	merged.found.Merge(f)
	return merged
}

// findingOfRun begins a finding that has no site.
func findingOfRun(kind findings.Kind, subject string) *Finding {
	return &Finding{Kind: kind, Variables: []string{}, found: findings.Finding{Kind: kind}, subject: subject}
}

func (r *Profile) finishFindings() {
	adviser := findings.Adviser{IsObserved: r.HasLowerBound()}
	for _, f := range r.Findings {
		r.judge(f, &adviser)
	}
	if f := r.sharedDevice(); f != nil {
		r.Findings = append(r.Findings, f)
	}
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		// Observed mistakes stay in their order, since the first may have caused the others.
		if a.Kind.IsMistake() && b.Kind.IsMistake() && r.Check != nil && r.Check.Accesses {
			return 0
		}
		return cmp.Or(
			cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.Bytes, a.Bytes))
	})
	if r.Tallies.Kernels.Count == 0 && !r.mayHideKernels() {
		f := findingOfRun(findings.NoOffload, "no kernel ran on any device")
		f.Count = 1
		r.Findings = slices.Insert(r.Findings, 0, f)
	}
	r.groupByCause()
	r.wordRemedies(&adviser)
}

func (r *Profile) mayHideKernels() bool {
	return r.narrowed || len(r.Unreadable) > 0 || r.anyProcess(func(p *Process) bool {
		return p.Paused || p.lacksBeginning() || p.lacksEvents() || p.Running || p.Unfinished > 0
	})
}

// judge fills in a finding, but for the remedy that it may share with others.
func (r *Profile) judge(f *Finding, adviser *findings.Adviser) {
	const manyTimes = 1000
	found := &f.found
	if found.Operations > 0 {
		f.Saving, f.Estimated = found.Over(r.Link), found.Estimated
	}
	if f.Kind == findings.RepeatedAlloc && found.Count >= manyTimes && f.Saving >= r.RunTime()/10 {
		found.Minor = false // each costs little, but together they matter
	}
	f.Count, f.Bytes, f.Time, f.Minor = found.Count, found.Bytes, found.Time, found.Minor
	f.Variables, f.MoreVariables = append([]string{}, found.Variables...), found.MoreVariables
	f.loop = adviser.Loop(found, r.Link)
	if f.loop.Site != nil {
		f.Loop = new(sourceOf(f.loop.Site))
	}
}

// wordRemedies gives the leaders of a cause one remedy between them, and each other finding its own.
func (r *Profile) wordRemedies(adviser *findings.Adviser) {
	for _, c := range r.causes {
		sharers := c.leaders
		if c.kind() == findings.SlowMapper { // its small copies are no pieces that the program could gather
			sharers = slices.Concat(c.leaders, c.others)
		}
		words := r.remedyOf(adviser, c.leaders...)
		for _, f := range sharers {
			f.Remedy = words
		}
	}
	for _, f := range r.Findings {
		if f.Remedy == nil {
			f.Remedy = r.remedyOf(adviser, f)
		}
	}
}

func (r *Profile) remedyOf(adviser *findings.Adviser, all ...*Finding) prose.Text {
	first := all[0]
	switch {
	case first.Kind.IsMistake():
		return remedy.Mistakes(first.cases)
	case first.Kind == findings.NoOffload:
		return remedy.NoOffload(r.Processes[0].Executable)
	}
	var found []*findings.Finding
	for _, f := range all {
		found = append(found, &f.found)
	}
	return remedy.Waste(adviser.Remedy(found...), first.program)
}

// urgency is 1 for what comes before any waste.
func (f *Finding) urgency() int {
	if f.Kind.IsMistake() || f.Kind == findings.NoOffload {
		return 1
	}
	return 0
}

// weight is the time at stake.
func (f *Finding) weight() int64 {
	if !f.Kind.HasSaving() {
		return f.Time
	}
	return f.Saving
}
