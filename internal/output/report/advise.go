package report

import (
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
)

// Advise returns all that the report of one process would lead with, in its order and its words.
func Advise(a *analysis.Analysis, p *model.Result) (advice []analysis.Advice) {
	r := New()
	r.Add(a, p)
	r.Finish()
	urgent := 0
	for _, c := range r.causes {
		advice, urgent = append(advice, r.describeCause(c)), urgent+c.leaders[0].urgency()
	}
	for i, g := range r.leadingGaps() {
		words := r.gapAdvice(g)
		advice = slices.Insert(advice, urgent+i, analysis.Advice{
			Kind: analysis.Gap, Site: g.After.site, Headline: words.Headline, Remedy: words.Remedy, Count: g.Count, Time: g.Time,
		})
	}
	return advice
}

func (r *Report) describeCause(c *cause) analysis.Advice {
	first, words := c.leaders[0], r.causeAdvice(c)
	advice := analysis.Advice{Kind: first.Kind, Site: first.site, Headline: words.Headline, Remedy: words.Remedy}
	for _, f := range c.leaders {
		advice.Count, advice.Bytes, advice.Time = advice.Count+f.Count, advice.Bytes+f.Bytes, advice.Time+f.Time
		advice.Variables = append(advice.Variables, f.Variables...)
	}
	slices.Sort(advice.Variables)
	advice.Variables = slices.Compact(advice.Variables)
	if first.found.Kind != findings.SingleTeam { // whose weight is no saving
		advice.Saving = c.weight()
	}
	if advice.Saving > 0 && c.isEstimated() {
		advice.SavingAssumes = "a GPU behind a link of " + r.Link.Describe() + "; it is not a part of this run's time"
	}
	return advice
}
