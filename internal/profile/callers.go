package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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

// frameNames remembers a text for each frame of one process, which is equal for equal frames of any process.
type frameNames map[*source.Site]string

// ofCallers is a text that is equal for equal callers of a site.
func (names frameNames) ofCallers(site *source.Site, stack *model.Stack) string {
	if len(stack.Frames()) == 0 {
		return ""
	}
	words := append(make([]string, 0, 16), strconv.FormatBool(stack.Cut))
	for _, frame := range stack.CallersOf(site) {
		if names[frame] == "" {
			names[frame] = fmt.Sprint(frame.Identity())
		}
		words = append(words, names[frame])
	}
	return strings.Join(words, "\x00")
}

// stackFrom returns the frames from a site outwards.
func stackFrom(site *source.Site, stack *model.Stack) []Source {
	if len(stack.Frames()) == 0 {
		return []Source{}
	}
	sources := []Source{sourceOf(site)}
	for _, frame := range stack.CallersOf(site) {
		sources = append(sources, sourceOf(frame))
	}
	return sources
}

func (r *Profile) addCallers(a *analysis.Analysis) {
	names := frameNames{}
	for _, row := range a.Callers.Rows {
		key := callerKey{row.Key.ID(), names.ofCallers(row.Key.Site, row.Stack)}
		if r.callers[key] == nil {
			isCut := row.Stack != nil && row.Stack.Cut
			r.callers[key] = &Caller{
				Source: sourceOf(row.Key.Site), Kind: row.Key.Kind.String(), Cut: isCut,
				Stack: stackFrom(row.Key.Site, row.Stack), Row: totals.Row{Key: row.Key},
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
