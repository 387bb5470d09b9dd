package profile

import (
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// GapKind is the Kind of the advice on a time in which the devices waited for the host.
const GapKind = "gap"

// Advice is one entry of what every output leads with: the findings of one cause, or a gap.
type Advice struct {
	Kind             string // of the findings that lead it, or GapKind
	Headline, Remedy prose.Text
	Subject                       // with no sites if it concerns the whole run
	Loop             *source.Site // the call or the pragma in the loop that repeats the waste, or nil
	Edit             *source.Site // the line to change; of a gap, the call of MPI that has most of it, or nil
	// A mistake's wrong access is the first of its Sites. Either of these may be nil.
	Access, WrittenAt *source.Site

	Variables     []string
	Count, Bytes  uint64
	Time          int64 // that it took in this run
	Saving        int64
	SavingAssumes string // "" unless the saving is an estimate
}

// Advice returns the mistakes, and then the waste and the gaps that matter, by the time at stake. It has at most
// so many causes of findings, or with 0 all. The remark says what it left out, and how it estimates.
func (r *Profile) Advice(most int) (advice []Advice, remark string) {
	shown, gaps := Top(r.causes, most), r.leadingGaps()
	for _, c := range shown {
		for len(gaps) > 0 && c.urgency() == 0 && gaps[0].Time > c.weight() {
			advice = append(advice, r.gapAdvice(gaps[0]))
			gaps = gaps[1:]
		}
		advice = append(advice, r.causeAdvice(c))
	}
	for _, g := range gaps {
		advice = append(advice, r.gapAdvice(g))
	}
	return advice, r.remarkOn(shown)
}

func (r *Profile) remarkOn(shown []*cause) (remark string) {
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
	return remark
}

func (r *Profile) causeAdvice(c *cause) Advice {
	first := c.leaders[0]
	a := Advice{Kind: first.Kind.String(), Remedy: first.Remedy, Loop: first.loop.Site}
	a.Moments, a.Edit = first.moments, first.At
	if line := a.LoopLine(); line != nil && first.Kind == findings.RepeatedAlloc {
		a.Edit = &source.Site{Frame: source.Frame{File: line.Site.File, Line: line.Line}, Dir: line.Site.Dir}
	} else if a.Loop != nil && first.Kind == findings.RepeatedAlloc {
		a.Edit = a.Loop
	}
	if len(first.cases) > 0 && first.cases[0].Kernel != nil {
		a.Also = append(a.Also, first.cases[0].Kernel)
	}
	if first.Access != nil {
		a.Access = first.Access.At
		a.Sites = append(a.Sites, a.Access)
	}
	if first.WrittenAt != nil {
		a.WrittenAt = first.WrittenAt.At
	}
	for _, f := range slices.Concat(c.leaders, c.others) {
		if f.At != nil && f.At != a.Access {
			a.Sites = append(a.Sites, f.At)
		}
	}
	for _, f := range c.leaders {
		a.Count += f.Count
		a.Bytes += f.Bytes
		a.Time += f.Time
		a.Variables = append(a.Variables, f.Variables...)
	}
	slices.Sort(a.Variables)
	a.Variables = slices.Compact(a.Variables)
	if first.Kind.HasSaving() {
		a.Saving = c.weight()
	}
	if a.Saving > 0 && c.isEstimated() {
		a.SavingAssumes = "a GPU behind a link of " + r.Link.Describe() + "; it is not a part of this run's time"
	}
	a.Headline = r.headline(c, &a)
	return a
}

// LoopLine returns the loop's own line if the remedy names that, or nil.
func (a *Advice) LoopLine() *prose.Piece {
	for _, part := range a.Remedy {
		if a.Loop != nil && part.Kind == prose.Line && part.Site.Path() == a.Loop.Path() {
			return &part
		}
	}
	return nil
}

func (r *Profile) headline(c *cause, a *Advice) prose.Text {
	first := c.leaders[0]
	if first.subject != "" {
		return prose.Of(a.Kind + ": " + first.subject)
	}
	rest := ""
	if n := len(c.leaders) - 1; n > 0 {
		rest = " and " + text.Plural(n, "more site")
	}
	rest += ": " + text.Plural(a.Count, "time") + r.stake(c, a.Bytes)
	var kinds []string
	for _, f := range c.others {
		if !slices.Contains(kinds, f.Kind.String()) {
			kinds = append(kinds, f.Kind.String())
		}
	}
	if len(kinds) > 0 {
		rest += " (also shows as " + strings.Join(kinds, " and ") + ")"
	}
	return prose.Of(a.Kind+" at ", prose.At(a.Sites[0]), rest)
}

// stake goes on with a headline: how much the cause costs.
func (r *Profile) stake(c *cause, bytes uint64) string {
	first, time := c.leaders[0], text.Duration(c.weight())
	switch {
	case !first.Kind.HasSaving() && r.Check != nil:
		return ""
	case first.Kind == findings.SingleTeam && first.found.Estimated:
		return fmt.Sprintf(", %s of waiting, %s", time, r.shareOfRun(first.Time))
	case !first.Kind.HasSaving():
		return fmt.Sprintf(", %s, %s", time, r.shareOfRun(first.Time))
	case c.weight() == 0:
		return ", " + text.Bytes(bytes)
	case c.isEstimated():
		return ", " + text.Bytes(bytes) + ", an estimated " + time + " to save"
	}
	return ", " + text.Bytes(bytes) + ", " + time + " to save"
}

func (r *Profile) shareOfRun(time int64) string {
	if n := len(r.Processes); n > 1 {
		return fmt.Sprintf("%s of the time of all %d processes", text.Percent(time, r.RunTime()), n)
	}
	return text.Percent(time, r.RunTime()) + " of the run"
}

func (r *Profile) gapAdvice(g *Gap) Advice {
	figures := fmt.Sprintf(": %s, %s, %s", text.Plural(g.Count, "time"), text.Duration(g.Time), r.shareOfRun(g.Time))
	var call *source.Site
	if len(g.MPI) > 0 && g.MPI[0].Time > g.Time/2 {
		call = g.MPI[0].At
	}
	return Advice{
		Kind: GapKind, Edit: call, Subject: g.Subject(), Count: g.Count, Time: g.Time,
		Headline: prose.Of("The device waited for "+g.Cause()+" after ", prose.At(g.After.At),
			" and before ", prose.At(g.Before.At), figures),
		Remedy: r.gapRemedy(g),
	}
}

func (r *Profile) gapRemedy(g *Gap) prose.Text {
	const cure = " it up, port it, or run nowait regions beside it."
	code := prose.Of("That is the host's code between the two", g.where(), ". ")
	calls, rest := r.mpiRemedy(g), g.Time-g.InMPI()
	switch {
	case calls == nil && r.mayHideMPI():
		return prose.Of(code, "In a job of several ranks it may be MPI, as when this rank waits for "+
			"a slower one: omptel run --mpi tells. If it is not, speed"+cure)
	case calls == nil:
		return prose.Of(code, "Speed"+cure)
	case rest < g.Time/4:
		return calls
	}
	return prose.Of(calls, " The other "+text.Percent(rest, g.Time)+" is the host's code between the two. Speed"+cure)
}

// where goes on with a sentence: in which calls and in which range the gap lies.
func (g *Gap) where() prose.Text {
	const mostCallers = 4
	if g.GapContext == nil {
		return nil
	}
	var clauses, shared []prose.Text
	after, before := g.AfterStack, g.BeforeStack
	outermost := func(stack []Source) *source.Site { return stack[len(stack)-1].At }
	for len(after) > 1 && len(before) > 1 && outermost(after).Identity() == outermost(before).Identity() {
		shared = slices.Insert(shared, 0, prose.Of(prose.At(outermost(after))))
		after, before = after[:len(after)-1], before[:len(before)-1]
	}
	if len(after) > 0 && len(before) > 0 && len(after)+len(before) > 2 {
		from, to := prose.At(outermost(after)), prose.At(outermost(before))
		clauses = append(clauses, prose.Of("on the way from ", from, " to ", to))
	}
	if len(shared) > mostCallers {
		shared = append(shared[:mostCallers], prose.Of("…"))
	}
	if len(shared) > 0 {
		clauses = append(clauses, prose.Of("called from ", prose.Join(shared, " < ")))
	}
	if g.Range != "" {
		clauses = append(clauses, prose.Of(`in the range "`+text.Shorten(g.Range, 100)+`"`))
	}
	switch {
	case len(clauses) == 0:
		return nil
	case g.ContextTime < g.Time-g.Time/20:
		return prose.Of("; "+text.Percent(g.ContextTime, g.Time)+" of it ", prose.Join(clauses, ", "))
	}
	return prose.Of(", ", prose.Join(clauses, ", "))
}
