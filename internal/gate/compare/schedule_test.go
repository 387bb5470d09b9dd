package compare

import (
	"slices"
	"strings"
	"testing"

	"omptel/internal/gate/baseline"
)

// threaded has a site of 10 regions for each number, which is the bytes that one of them maps.
func threaded(mayHide bool, bytes ...uint64) *baseline.Baseline {
	b := &baseline.Baseline{Observed: true, CopySizes: map[baseline.Metric][]uint64{baseline.H2DBytes: {8, 100}}}
	for i, n := range bytes {
		work := baseline.Counts{baseline.Kernels: 10, baseline.AllocBytes: 10 * n, baseline.H2DBytes: 10 * n}
		b.Sites = append(b.Sites, &baseline.Site{
			File: "a.c", Function: "f", Line: i + 1, Kind: "target", Count: 10, Work: work, Seen: work, MayHideSharing: mayHide,
		})
	}
	return b
}

func TestAChangeOfHolder(t *testing.T) {
	for name, c := range map[string]struct {
		next   *baseline.Baseline
		alarms bool
	}{
		"the other site holds the table":     {threaded(true, 8, 116), false},
		"both sites have it":                 {threaded(true, 108, 116), true},
		"one gains more than another lost":   {threaded(true, 8, 216), true},
		"map items show that none is shared": {threaded(false, 8, 116), true},
	} {
		r := Compare(threaded(true, 108, 16), c.next, &Config{})
		if alarms := len(r.Regressions)+len(r.Improvements)+len(r.Moved) > 0; alarms != c.alarms {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestAMarkedSiteIsBoundedOnlyByASerialBaseline(t *testing.T) {
	next := threaded(true, 200, 200, 200, 200, 200)
	for _, s := range next.Sites {
		s.Scheduled, s.Work = true, baseline.Counts{baseline.Kernels: 10}
	}
	base := threaded(true, 8, 8, 8, 8, 8)
	noted := func(r *Result) bool {
		return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "f a.c:3 and 2 more.") })
	}
	if r := Compare(base, next, &Config{}); len(r.Regressions) != 0 || !noted(r) {
		t.Errorf("a threaded baseline: %+v", r)
	}
	base.CopySizes = nil
	if r := Compare(base, next, &Config{}); len(r.Regressions) != 5 || noted(r) {
		t.Errorf("a serial baseline: %+v", r)
	}
}
