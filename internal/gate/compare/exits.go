package compare

import (
	"maps"
	"slices"

	"omptel/internal/gate/baseline"
)

// NewFailure describes a process of next that ended worse than any of its test did in base, in
// words that follow the run's name; or is "". Such a process may have left work undone.
func NewFailure(base, next *baseline.Baseline) string {
	before, now := base.ByTest(), next.ByTest()
	shared := sharedTests(before, now)
	if len(shared) == 0 {
		return newFailure(base.ExitStatuses, next.ExitStatuses)
	}
	for _, name := range shared {
		if failure := newFailure(before[name].ExitStatuses, now[name].ExitStatuses); failure != "" {
			return failure + " in the test " + name
		}
	}
	return ""
}

func sharedTests(before, now map[string]*baseline.Baseline) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return before[name] == nil })
}

func newFailure(before, now baseline.Exits) string {
	if before == nil { // the file is older than the statuses
		return ""
	}
	// A process of the baseline whose status is not known may have had any.
	unknown := before[baseline.UnknownStatus] + before[baseline.NoExit]
	for _, status := range now.Failures() {
		unknown -= max(0, now[status]-before[status])
		if unknown < 0 {
			return "had a new exit with status " + status
		}
	}
	if now[baseline.NoExit] > before[baseline.NoExit] && now[baseline.Success] < before[baseline.Success] {
		return "had a process with no clean exit, where the baseline's had one"
	}
	return ""
}
