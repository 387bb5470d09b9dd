package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Caller is a site as one stack has reached it, in all processes.
type Caller struct {
	Source
	Kind  string `json:"kind"`
	Count uint64 `json:"count"`
	Time  int64  `json:"time_ns"`
	Work
	Stack []Source `json:"stack"`
	Cut   bool     `json:"stack_is_cut,omitempty"`

	row totals.Row
}

type callerKey struct {
	model.KeyID
	stack string
}

// paths remembers what stackFrom says, for one process.
type paths map[callerOfSite]path

type callerOfSite struct {
	site  *source.Site
	stack *model.Stack
}

type path struct {
	sources  []Source
	identity string
}

func (p paths) from(site *source.Site, stack *model.Stack) ([]Source, string) {
	known, ok := p[callerOfSite{site, stack}]
	if !ok {
		known.sources, known.identity = stackFrom(site, stack)
		p[callerOfSite{site, stack}] = known
	}
	return known.sources, known.identity
}

// stackFrom returns the frames from a site outwards, and a text that is equal for equal ones.
// Under a wrapper the site is an outer frame. Otherwise it stands for the innermost, which may lack its line.
func stackFrom(site *source.Site, stack *model.Stack) (sources []Source, identity string) {
	frames := stack.Frames()
	if len(frames) == 0 {
		return []Source{}, ""
	}
	at := slices.IndexFunc(frames, func(f *source.Site) bool { return f.Frame == site.Frame })
	if at < 0 && frames[0].Function == site.Function {
		at = 0
	}
	sources = []Source{sourceOf(site)}
	var words strings.Builder
	for _, frame := range frames[at+1:] {
		sources = append(sources, sourceOf(frame))
		fmt.Fprintf(&words, "%v\x00", frame.Identity())
	}
	return sources, fmt.Sprint(stack.Cut, words.String())
}

func (r *Report) addCallers(a *analysis.Analysis) {
	for _, row := range a.Callers.Rows {
		stack, identity := stackFrom(row.Key.Site, row.Stack)
		key := callerKey{row.Key.ID(), identity}
		if r.callers[key] == nil {
			r.callers[key] = &Caller{Source: sourceOf(row.Key.Site), Kind: row.Key.Kind.String(), Stack: stack, Cut: row.Stack != nil && row.Stack.Cut}
			r.Callers = append(r.Callers, r.callers[key])
		}
		r.callers[key].row.Merge(&row.Row)
	}
}

func (r *Report) rankCallers() {
	for _, c := range r.Callers {
		c.Count, c.Time, c.Work = c.row.Own.Count, c.row.Time(), workOf(&c.row.Work)
	}
	slices.SortStableFunc(r.Callers, func(a, b *Caller) int { return cmp.Compare(b.Time, a.Time) })
}

// CallerTable is the call tree, from the outermost calls to the sites, for the
// top callers by time; 0 is all. A call's figures are of all that it leads to.
func (r *Report) CallerTable(top int) (t *text.Table, more string) {
	root := new(node[totals.Row])
	for i, c := range r.Callers {
		n := root
		descend := func(identity any, label string) {
			n = n.child(identity, label, top == 0 || i < top)
			n.value.Merge(&c.row)
		}
		if c.Cut {
			descend("cut", model.CutMark)
		}
		for _, frame := range slices.Backward(c.Stack[min(1, len(c.Stack)):]) {
			descend(frame.site.Identity(), frame.site.Label())
		}
		descend([2]any{c.site.Identity(), c.Kind}, c.site.Label()+" ("+c.Kind+")")
	}
	t = &text.Table{Columns: slices.Concat([]text.Column{{Title: "caller"}, {Title: "count", Right: true, Optional: 2}, {Title: "time", Right: true}}, workColumns)}
	root.walk((*totals.Row).Time, func(label string, row *totals.Row) {
		t.Rows = append(t.Rows, append([]string{label, countCell(row.Own.Count), boundCell(row.Time(), row.IsLowerBound())}, workCells(&row.Work)...))
	})
	more = moreRows(len(r.Callers), top, "more path")
	if len(r.Callers) > 0 && !slices.ContainsFunc(r.Callers, func(c *Caller) bool { return len(c.Stack) > 0 }) {
		more = strings.TrimSpace(more + " This trace has no stacks; omptel run and OMPTEL_STACKS=1 record them.")
	}
	return t, more
}
