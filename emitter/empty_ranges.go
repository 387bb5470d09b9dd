package emitter

import (
	"fmt"
	"time"

	"omptel/internal/model"
	"omptel/internal/text"
)

// A program may have millions of empty ranges, which hold no offloading. They would scatter
// its regions over many traces and use up the span limit, so those beyond a cap are only counted.

const (
	freeEmptyRanges = 1000 // the cap before any other span has come
	// longEmptyRange is the length from which ranges have a cap of their own. They show where the
	// host's time went, and a flood of short ones must not push them out.
	longEmptyRange = int64(time.Millisecond)
	// So many other spans raise the cap by one.
	spansPerShortRange = 20
	spansPerLongRange  = 4
	// emptyRangesShare keeps the first empty ranges from taking more than a quarter of a small span limit.
	emptyRangesShare = 4
)

// emptyRanges counts a process's empty ranges.
type emptyRanges struct {
	short, long int // that were placed in a trace
	leftOut     int // that were beyond the cap
	otherSpans  int
	inOverview  int // selected ones, sent or not
}

// withinCap takes each span, and reports whether it gets a place in a trace.
// The answer does not depend on the options, so all exports cut their traces alike.
func (e *Emitter) withinCap(s *model.Span) bool {
	counts := &e.emptyRanges
	if !s.Has(model.EmptyRange) {
		counts.otherSpans++
		return true
	}
	placed := &counts.short
	earned := counts.otherSpans / spansPerShortRange
	if s.Duration() >= longEmptyRange {
		placed = &counts.long
		earned = counts.otherSpans / spansPerLongRange
	}
	hasChildren := e.overview.awaited[s.ID] || e.boundary.awaits(s.ID)
	if !hasChildren && *placed >= freeEmptyRanges+earned {
		counts.leftOut++
		return false
	}
	*placed++
	return true
}

// withinShare takes a selected span of the overview. It is false for an empty range beyond their share of the limit.
func (e *Emitter) withinShare(it *item) bool {
	if !it.Has(model.EmptyRange) || e.budget.limit == 0 {
		return true
	}
	e.emptyRanges.inOverview++
	return e.emptyRanges.inOverview <= e.budget.limit/emptyRangesShare
}

// sendEmptyRanges says how many were beyond the cap.
func (e *Emitter) sendEmptyRanges(p *model.Result) {
	leftOut := e.emptyRanges.leftOut
	if leftOut == 0 {
		return
	}
	hint := fmt.Sprintf("no export sends %s in which nothing was offloaded, so that they do not swamp the traces; "+
		"for the totals of all ranges: %s", text.Plural(leftOut, "range"), command("report --by range", p))
	d := note("ranges left out", hint)
	d.attributes.Number("omp.ranges.omitted", int64(leftOut))
	d.id = idEmptyRanges
	d.start = partLimit.start()
	e.writeUnder(idProcess, &d)
}
