package baseline

import (
	"maps"
	"slices"
	"strconv"

	"omptel/internal/model"
)

// Exits counts a test's processes by their exit status, as a decimal number or one of the words below.
type Exits map[string]int

// The keys of Exits that are no failing status.
const (
	Success       = "0"
	NoExit        = "none"    // no exit was seen, as of a worker without libomptel-exit.so
	Replaced      = "exec"    // it became another program
	UnknownStatus = "unknown" // the exit was clean, and an older recorder kept no status
)

func exitOf(p *model.Result) string {
	status, known := p.KnownStatus()
	switch {
	case known:
		return strconv.Itoa(status)
	case p.Replaced:
		return Replaced
	case p.Closed:
		return UnknownStatus
	}
	return NoExit
}

// addRepetition keeps the highest count of each status.
func (e Exits) addRepetition(processes []*Analysis) {
	counts := Exits{}
	for _, a := range processes {
		counts[exitOf(a.result)]++
	}
	for status, n := range counts {
		e[status] = max(e[status], n)
	}
}

// Failures lists the statuses other than 0.
func (e Exits) Failures() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(status string) bool {
		return slices.Contains([]string{Success, NoExit, Replaced, UnknownStatus}, status)
	})
}
