package main

import (
	"fmt"
	"slices"
	"strings"
)

// spread is the median of some values, and their quartiles. For the paired method the middle is a mean.
type spread struct{ low, median, high float64 }

func spreadOf(values []float64) spread {
	slices.Sort(values)
	n := len(values)
	return spread{values[n/4], values[n/2], values[n-1-n/4]}
}

// atMost and atLeast print a row. A target of 0 is none.
func (b *bench) atMost(measure, format string, s spread, target float64) {
	b.row(measure, format, s, "at most", target, s.median > target)
}

func (b *bench) atLeast(measure, format string, s spread, target float64) {
	b.row(measure, format, s, "at least", target, s.median < target)
}

func (b *bench) row(measure, format string, s spread, bound string, target float64, missed bool) {
	result, goal := fmt.Sprintf(format, s.median), ""
	if s.low != s.high {
		number, _, _ := strings.Cut(format, " ")
		result += fmt.Sprintf(" ("+number+" to "+number+")", s.low, s.high)
	}
	if target != 0 {
		goal = bound + " " + fmt.Sprintf(format, target)
		if missed {
			goal, b.missed = goal+": **missed**", b.missed+1
		}
	}
	fmt.Printf("| %s | %s | %s |\n", measure, result, goal)
}

func single(value float64) spread { return spread{value, value, value} }
