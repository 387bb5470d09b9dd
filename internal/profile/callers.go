package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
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

	Row totals.Row `json:"-"` // what the figures are made from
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
func stackFrom(site *source.Site, stack *model.Stack) (sources []Source, identity string) {
	if len(stack.Frames()) == 0 {
		return []Source{}, ""
	}
	sources = []Source{sourceOf(site)}
	var words strings.Builder
	for _, frame := range stack.CallersOf(site) {
		sources = append(sources, sourceOf(frame))
		fmt.Fprintf(&words, "%v\x00", frame.Identity())
	}
	return sources, fmt.Sprint(stack.Cut, words.String())
}

func (r *Profile) addCallers(a *analysis.Analysis) {
	for _, row := range a.Callers.Rows {
		stack, identity := stackFrom(row.Key.Site, row.Stack)
		key := callerKey{row.Key.ID(), identity}
		if r.callers[key] == nil {
			isCut := row.Stack != nil && row.Stack.Cut
			r.callers[key] = &Caller{
				Source: sourceOf(row.Key.Site), Kind: row.Key.Kind.String(), Stack: stack, Cut: isCut,
				Row: totals.Row{Key: row.Key},
			}
			r.Callers = append(r.Callers, r.callers[key])
		}
		r.callers[key].Row.Merge(&row.Row)
	}
}

func (r *Profile) finishCallers() {
	for _, c := range r.Callers {
		c.Count, c.Time, c.Work = c.Row.Own.Count, c.Row.Time(), WorkOf(&c.Row.Work)
	}
	slices.SortStableFunc(r.Callers, func(a, b *Caller) int { return cmp.Compare(b.Time, a.Time) })
}
