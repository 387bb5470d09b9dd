package report

import (
	"omptel/internal/analysis/totals"
	"omptel/internal/text"
)

// The helpers below give an empty cell for nothing.

func countCell(n uint64) string {
	if n == 0 {
		return ""
	}
	return text.Count(n)
}

func bytesCell(n uint64) string {
	if n == 0 {
		return ""
	}
	return text.Bytes(n)
}

func timeCell(ns int64) string {
	if ns == 0 {
		return ""
	}
	return text.Duration(ns)
}

// boundCell marks a time that leaves some of the work out.
func boundCell(ns int64, lowerBound bool) string {
	if lowerBound && ns > 0 {
		return "≥ " + timeCell(ns)
	}
	return timeCell(ns)
}

// atMostCell marks a time that may have some work in it.
func atMostCell(ns int64, upperBound bool) string {
	if upperBound && ns > 0 {
		return "≤ " + timeCell(ns)
	}
	return timeCell(ns)
}

// workCell never lets the host's time pass for that of the work.
func workCell(t totals.Tally) string {
	switch {
	case t.Time == 0 && t.LaunchTime > 0 && t.MayWait > 0:
		return timeCell(t.LaunchTime) + " (with wait)"
	case t.Time == 0 && t.LaunchTime > 0:
		return timeCell(t.LaunchTime) + " (launch)"
	}
	return boundCell(t.Time, t.LaunchOnly > 0)
}

func bandwidthCell(t totals.Tally) string {
	if t.Bandwidth() < 1 {
		return ""
	}
	return text.Bytes(uint64(t.Bandwidth())) + "/s"
}
