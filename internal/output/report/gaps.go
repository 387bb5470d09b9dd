package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/ledger"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Gap is the time between two sites in which nothing was offloaded, in all processes.
type Gap struct {
	After   Source `json:"after"`
	Before  Source `json:"before"`
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Longest int64  `json:"longest_ns"`
	// UpperBound says that a part of the time may be the device's work for the first site, or the runtime's for the second.
	UpperBound bool `json:"time_is_upper_bound,omitempty"`
	// The context that has most of the time, where stacks or ranges are known.
	*GapContext

	unsure   int64
	contexts map[[3]string]*GapContext // by the two stacks and the range
}

// GapContext is the callers of a gap's two sites, and its range.
type GapContext struct {
	AfterStack  []Source `json:"after_stack,omitempty"`
	BeforeStack []Source `json:"before_stack,omitempty"`
	Range       string   `json:"range,omitempty"`
	ContextTime int64    `json:"context_time_ns"`
}

func (r *Report) addGaps(a *analysis.Analysis, p *Process) {
	if a.Gaps.Offloaded {
		p.Exit = max(0, p.Duration-a.Gaps.Last)
		if p.DroppedTime == 0 {
			p.StartUp = a.Gaps.First
		}
	}
	known := paths{}
	for _, found := range a.Gaps.All {
		key := [2]source.Frame{found.After.Identity(), found.Before.Identity()}
		if r.gaps[key] == nil {
			r.gaps[key] = &Gap{After: sourceOf(found.After), Before: sourceOf(found.Before), contexts: map[[3]string]*GapContext{}}
			r.Gaps = append(r.Gaps, r.gaps[key])
		}
		r.gaps[key].add(found, known)
	}
}

func (g *Gap) add(found *ledger.Gap, stacks paths) {
	g.Count, g.Time, g.Longest = g.Count+found.Count, g.Time+found.Time, max(g.Longest, found.Longest)
	if found.Unsure {
		g.unsure += found.Time
	}
	g.UpperBound = g.unsure > g.Time/10
	var context GapContext
	var after, before string
	context.AfterStack, after = stacks.from(found.After, found.AfterStack)
	context.BeforeStack, before = stacks.from(found.Before, found.BeforeStack)
	if found.Range != nil {
		context.Range = found.Range.Path
	}
	key := [3]string{after, before, context.Range}
	if key == [3]string{} {
		return
	}
	if g.contexts[key] == nil {
		g.contexts[key] = &context
	}
	known := g.contexts[key]
	if known.ContextTime += found.Time; g.GapContext == nil || known.ContextTime > g.ContextTime {
		g.GapContext = known
	}
}

func (r *Report) rankGaps() {
	slices.SortStableFunc(r.Gaps, func(a, b *Gap) int { return cmp.Compare(b.Time, a.Time) })
}

// runTime is the sum over all processes, as the gaps are.
func (r *Report) runTime() (total int64) {
	for _, p := range r.Processes {
		total += p.Duration
	}
	return max(total, 1)
}

// leadingGaps returns the gaps that are listed with the findings: the largest, if the certain gaps take a tenth
// of the run and outweigh all the findings. One that comes only once, as at a program's set-up, must take that alone.
func (r *Report) leadingGaps() (leading []*Gap) {
	const most, least = 3, 1e6 // under a millisecond nothing is worth a headline
	var idle, waste int64
	for _, c := range r.causes {
		waste += c.weight()
	}
	for _, g := range r.Gaps {
		isOneOff := g.Count <= uint64(len(r.Processes))
		if !g.UpperBound && (!isOneOff || g.Time >= r.runTime()/10) {
			idle, leading = idle+g.Time, append(leading, g)
		}
	}
	if r.Check != nil || idle <= max(waste, least) || idle < r.runTime()/10 {
		return nil
	}
	enough := leading[0].Time / 5
	return slices.DeleteFunc(firstRows(leading, most), func(g *Gap) bool { return g.Time < enough })
}

// notableGaps is how many rows of the gaps' table the default view has: those of
// a hundredth of the run, if one has a twentieth or start-up and exit have half.
func (r *Report) notableGaps() (n int) {
	const longEnough = 100e6 // a short program's start-up is the runtime's
	if r.Check != nil {
		return 0
	}
	run := r.runTime()
	for n < len(r.Gaps) && r.Gaps[n].Time >= run/100 {
		n++
	}
	if startUp, exit := r.edges(); n > 0 && r.Gaps[0].Time >= run/20 || startUp+exit >= max(run/2, longEnough*int64(len(r.Processes))) {
		return max(n, 1)
	}
	return 0
}

// edges are the times before the first offload and after the last, summed over all processes.
func (r *Report) edges() (startUp, exit int64) {
	for _, p := range r.Processes {
		startUp, exit = startUp+p.StartUp, exit+p.Exit
	}
	return startUp, exit
}

func (r *Report) gapAdvice(g *Gap) Advice {
	headline := fmt.Sprintf("The device waited for the host after %s and before %s: %s, %s, %s",
		g.After.site.Brief(), g.Before.site.Brief(), text.Plural(g.Count, "time"), text.Duration(g.Time), r.shareOfRun(g.Time))
	return Advice{headline, "That is the host's code between the two" + g.where() + ". Speed it up, port it, or run nowait regions beside it."}
}

// where goes on with a sentence: in which calls and in which range the gap lies.
func (g *Gap) where() (words string) {
	const mostCallers = 4
	if g.GapContext == nil {
		return ""
	}
	after, before, shared := g.AfterStack, g.BeforeStack, []string(nil)
	for len(after) > 1 && len(before) > 1 && after[len(after)-1].site.Identity() == before[len(before)-1].site.Identity() {
		shared = slices.Insert(shared, 0, after[len(after)-1].site.Brief())
		after, before = after[:len(after)-1], before[:len(before)-1]
	}
	if len(after) > 0 && len(before) > 0 && len(after)+len(before) > 2 {
		words += fmt.Sprintf(", on the way from %s to %s", after[len(after)-1].site.Brief(), before[len(before)-1].site.Brief())
	}
	if len(shared) > mostCallers {
		shared = append(shared[:mostCallers], "…")
	}
	if len(shared) > 0 {
		words += ", called from " + strings.Join(shared, " < ")
	}
	if g.Range != "" {
		words += fmt.Sprintf(`, in the range "%s"`, text.Shorten(g.Range, 100))
	}
	if words != "" && g.ContextTime < g.Time-g.Time/20 {
		words = "; " + percent(g.ContextTime, g.Time) + " of it" + words[1:]
	}
	return words
}

func (r *Report) shareOfRun(time int64) string {
	if n := len(r.Processes); n > 1 {
		return fmt.Sprintf("%s of the time of all %d processes", percent(time, r.runTime()), n)
	}
	return percent(time, r.runTime()) + " of the run"
}

func percent[N int64 | uint64](part, whole N) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}

// GapTable has the top gaps, or with 0 all, and then start-up and exit.
func (r *Report) GapTable(top int) (t *text.Table, more string) {
	t = &text.Table{Columns: []text.Column{
		{Title: "nothing offloaded after"}, {Title: "and before"}, {Title: "count", Right: true, Optional: 1}, {Title: "time", Right: true},
		{Title: "longest", Right: true, Optional: 3}, {Title: "range", Optional: 2},
	}}
	if len(r.Processes) > 1 {
		t.Columns[3].Title = "summed time"
	}
	for _, g := range firstRows(r.Gaps, top) {
		time, in := atMostCell(g.Time, g.UpperBound), ""
		if g.GapContext != nil {
			in = text.Shorten(g.Range, 30)
		}
		t.Rows = append(t.Rows, []string{g.After.site.Label(), text.Shorten(g.Before.site.Label(), 40), countCell(g.Count), time, timeCell(g.Longest), in})
	}
	startUp, exit := r.edges()
	if startUp > 0 {
		t.Rows = append(t.Rows, []string{"(start-up)", "the first offload", "", timeCell(startUp), "", ""})
	}
	if startUp+exit > 0 {
		t.Rows = append(t.Rows, []string{"the last offload", "(exit)", "", timeCell(exit), "", ""})
	}
	if n := len(r.Gaps) - len(firstRows(r.Gaps, top)); n > 0 {
		more = text.Plural(n, "shorter gap") + "; --by gap --top 0 shows all."
	}
	return t, more
}
