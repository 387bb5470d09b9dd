package report

import (
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Advice is one entry of what a report leads with.
type Advice struct{ Headline, Remedy string }

// LinkedAdvice is advice with what it is about, and the names that its words may hold.
type LinkedAdvice struct {
	Advice
	Subject
	Loop      *source.Site // the call or the pragma in the loop that repeats the waste, or nil
	Variables []string
}

// inAdviceOrder describes the mistakes among some causes, and then their waste and the gaps that matter, by the time at stake.
func inAdviceOrder[T any](r *Report, causes []*cause, ofCause func(*cause) T, ofGap func(*Gap) T) (all []T) {
	gaps := r.leadingGaps()
	for _, c := range causes {
		for len(gaps) > 0 && c.leaders[0].urgency() == 0 && gaps[0].Time > c.weight() {
			all, gaps = append(all, ofGap(gaps[0])), gaps[1:]
		}
		all = append(all, ofCause(c))
	}
	for _, g := range gaps {
		all = append(all, ofGap(g))
	}
	return all
}

// Advice returns what matters most, with at most so many causes of findings, or with 0 all.
// The remark says what it left out, and how it estimates.
func (r *Report) Advice(most int) (advice []LinkedAdvice, remark string) {
	shown := firstRows(r.causes, most)
	left := len(r.Findings)
	for _, c := range shown {
		left -= len(c.leaders) + len(c.others)
	}
	switch {
	case len(shown) < len(r.causes):
		remark = text.Plural(len(r.causes)-len(shown), "more finding") + "; --top 0 shows all."
	case left > 0:
		remark = "--format json has " + text.Plural(left, "smaller finding") + "."
	}
	if slices.ContainsFunc(shown, (*cause).isEstimated) {
		remark = strings.TrimSpace("Estimates are for a GPU behind a link of " + r.Link.Describe() +
			", and are not a part of this run's time; --link sets another link. " + remark)
	}
	return inAdviceOrder(r, shown, r.linkCause, r.linkGap), remark
}

func (r *Report) linkCause(c *cause) LinkedAdvice {
	a := LinkedAdvice{Advice: r.causeAdvice(c), Loop: c.leaders[0].loop.Site}
	for _, f := range slices.Concat(c.leaders, c.others) {
		if f.site != nil {
			a.Sites = append(a.Sites, f.site)
		}
		a.Variables = append(a.Variables, f.Variables...)
	}
	return a
}

func (r *Report) linkGap(g *Gap) LinkedAdvice {
	return LinkedAdvice{Advice: r.gapAdvice(g), Subject: g.subject()}
}

// Advise returns, for the export, all that the report of one process would lead with, in its order and its words.
func Advise(a *analysis.Analysis, p *model.Result) []analysis.Advice {
	r := New()
	r.Add(a, p)
	r.Finish()
	return inAdviceOrder(r, r.causes, r.describeCause, r.describeGap)
}

func (r *Report) describeGap(g *Gap) analysis.Advice {
	words := r.gapAdvice(g)
	return analysis.Advice{Kind: analysis.Gap, Site: g.After.site, Headline: words.Headline, Remedy: words.Remedy, Count: g.Count, Time: g.Time}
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
	if first.found.Kind.HasSaving() {
		advice.Saving = c.weight()
	}
	if advice.Saving > 0 && c.isEstimated() {
		advice.SavingAssumes = "a GPU behind a link of " + r.Link.Describe() + "; it is not a part of this run's time"
	}
	return advice
}
