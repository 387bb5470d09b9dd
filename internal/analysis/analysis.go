// Package analysis draws conclusions from one process's spans. The packages
// below it each draw one kind: totals, which merge, and ledger and findings,
// which need the spans in order. They import model, and write nothing.
package analysis

import (
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// Analysis is all that a report needs of one process.
type Analysis struct {
	Filter   model.Filter
	Totals   totals.Table
	Memory   ledger.Memory
	Activity ledger.Activity
	Findings *findings.Detector
}

// New prepares for a process's spans.
func New(filter model.Filter) *Analysis { return &Analysis{Filter: filter, Findings: findings.New()} }

// Add is a model.Sink.
func (a *Analysis) Add(s *model.Span) {
	selected := a.Filter.Match(s)
	// What is in use, and what is waste, depends on the spans left out too.
	a.Memory.Add(s)
	a.Findings.Add(s, selected)
	if selected {
		a.Totals.Add(s)
		a.Activity.Add(s)
	}
}
