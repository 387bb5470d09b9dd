// Package analysis draws conclusions from one process's spans. The packages
// below it each draw one kind: totals, which merge, and ledger, arrays, findings, mistakes and waits,
// which need the spans in order. hoist finds a remedy's loop and names. They
// import model and what that does, and write nothing.
package analysis

import (
	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/mistakes"
	"omptel/internal/analysis/totals"
	"omptel/internal/analysis/waits"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Analysis is all that a report needs of one process.
type Analysis struct {
	Filter    model.Filter
	Choices   Choices
	Totals    totals.Table
	Memory    ledger.Memory
	Activity  ledger.Activity
	Ranges    totals.Ranges
	Gaps      ledger.Gaps
	Occupancy ledger.Occupancy
	MPI       totals.MPI
	Waits     waits.Log
	Findings  *findings.Detector
	Mistakes  mistakes.Detector

	// Brief leaves out the three below, which only some views show. Mistakes need the arrays even so.
	Brief     bool
	Arrays    arrays.Ledger
	Callers   totals.Callers
	Variables ledger.Variables
}

// New prepares for a process's spans.
func New(filter model.Filter) *Analysis {
	a := &Analysis{Filter: filter, Findings: findings.New(filter)}
	a.Findings.Arrays = &a.Arrays
	a.Mistakes = mistakes.Detector{Filter: filter, Arrays: &a.Arrays}
	return a
}

// Add is a model.Sink. It asks what each analysis would ask first, since that saves a call for most spans.
func (a *Analysis) Add(s *model.Span) {
	selected := a.Filter.Everything() || a.Filter.Match(s)
	if s.Kind == model.MPI {
		a.addMPI(s, selected)
		a.Waits.Add(s, selected)
		return
	}
	// What is in use, and what is waste, depends on the spans left out too.
	a.Findings.Add(s, selected)
	a.Mistakes.Add(s)
	if !a.Brief || a.Arrays.KeepsUses {
		a.Arrays.Add(s, selected && (!s.Kind.IsMarker() || a.Filter.Everything()))
		a.Mistakes.Settle(s)
	}
	if !a.Choices.Matched {
		a.Choices.Add(s, &a.Filter, selected)
	}
	if s.Block != nil {
		a.Memory.Add(s)
	} else if s.Region == nil {
		a.Occupancy.Add(s, selected)
	}
	if s.Region == nil {
		a.Gaps.Add(s, &a.Filter)
	}
	if !selected {
		return
	}
	if s.Range != nil {
		a.Ranges.Add(s)
	}
	a.Totals.Add(s)
	if !s.Kind.IsRegion() {
		a.Activity.Add(s)
	}
	if !a.Brief {
		a.Variables.Add(s)
		a.Callers.Add(s)
	}
}

func (a *Analysis) addMPI(s *model.Span, selected bool) {
	a.Gaps.Add(s, &a.Filter)
	a.Choices.Add(s, &a.Filter, selected)
	if selected {
		a.MPI.Add(s)
	}
}

// AddForAdvice is Add for the export, which may run in the traced program, where time and memory are dear.
// It selects every span, and feeds only the analyses that a profile's advice needs. The caller fills Totals.
func (a *Analysis) AddForAdvice(s *model.Span) {
	if s.Kind == model.MPI {
		a.addMPI(s, true)
		return
	}
	a.Findings.Add(s, true)
	a.Mistakes.Add(s)
	if a.Arrays.KeepsUses {
		a.Arrays.Add(s, true)
		a.Mistakes.Settle(s)
	}
	a.Gaps.Add(s, &a.Filter)
	a.Ranges.Add(s)
}

// Warnings says which figures are not exact.
func (a *Analysis) Warnings() (warnings []string) {
	if a.Activity.Partial > 0 {
		warnings = append(warnings, "busy time and overlap may be too low, and idle time too high: the times of "+
			text.Plural(a.Activity.Partial, "span")+" came after later work had been summed up, to bound memory")
	}
	if a.Findings.Forgot {
		warnings = append(warnings, "there are too many distinct arrays to see all repetitions among them; "+
			"for whole findings, trace a smaller input")
	}
	if a.Callers.Overflow {
		warnings = append(warnings,
			"there are too many different stacks, so the later ones are counted without their callers")
	}
	return warnings
}
