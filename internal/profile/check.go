package profile

import (
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Check is what run --check has looked at. A report has none for other runs.
// Checking slows a run unevenly, so a report that has one gives no advice on time.
type Check struct {
	Mappings uint64 `json:"mappings"`
	Note     string `json:"note"`
}

func (r *Profile) addCheck(a *analysis.Analysis, p *model.Result) {
	if p.Facts.Text("check") != "on" {
		return
	}
	if r.Check == nil {
		r.Check = new(Check)
	}
	r.Check.Mappings += a.Mistakes.Mappings
}

func (r *Profile) finishCheck() {
	if r.Check == nil {
		return
	}
	note := "--check looked for stale device data, ignored maps and lost host writes in " +
		text.Plural(r.Check.Mappings, "mapping")
	switch {
	case slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Kind.IsMistake() }):
	case len(r.Unseen) > 0 || r.Filter != nil:
		note += ", and found none in the part of the run that this report has"
	default:
		note += ", and found none"
	}
	r.Check.Note = note + ". It sees copies, and not reads or writes. " +
		"So it cannot see the host read a result that was never copied back, " +
		"nor a kernel read memory that nothing set or go outside what is mapped. " +
		"It slows the run, so take no times from this report."
}
