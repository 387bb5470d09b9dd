package analysis

import (
	"omptel/internal/model"
	"omptel/internal/source"
)

// Gap is the kind of the advice on a time in which the devices waited for the host.
const Gap = "gap"

// Advice is one entry of what a process's report leads with. The report words it, and the emitter sends it.
type Advice struct {
	Kind             string       // of the finding, or Gap
	Site             *source.Site // nil if it concerns the whole process
	Headline, Remedy string
	Variables        []string
	Count, Bytes     uint64
	Time             int64 // that it took in this run
	Saving           int64
	SavingAssumes    string // "" unless the saving is an estimate
}

// AddForAdvice is Add for the export, which may run in the traced program, where time and memory are dear.
// It selects every span, and feeds only the analyses that Advice needs. The caller fills Totals.
func (a *Analysis) AddForAdvice(s *model.Span) {
	a.Findings.Add(s, true)
	a.Mistakes.Add(s)
	a.Gaps.Add(s, &a.Filter)
}
