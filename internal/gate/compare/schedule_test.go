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

// Each of five sites maps 8 bytes in the baseline. At most, each was spared the 32 bytes of the four others.
func TestAMarkedSiteIsBoundedByWhatTheBaselineCouldHide(t *testing.T) {
	marked := func(bytes uint64) *baseline.Baseline {
		b := threaded(true, bytes, bytes, bytes, bytes, bytes)
		for _, s := range b.Sites {
			s.Scheduled, s.Work = true, baseline.Counts{baseline.Kernels: 10}
		}
		return b
	}
	base := threaded(true, 8, 8, 8, 8, 8)
	for bytes, regressions := range map[uint64]int{40: 0, 41: 5} {
		r := Compare(base, marked(bytes), &Config{})
		noted := slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "f a.c:3 and 2 more.") })
		if len(r.Regressions) != regressions || !noted {
			t.Errorf("%d bytes against a threaded baseline: %+v", bytes, r)
		}
	}
	base.CopySizes = nil
	if r := Compare(base, marked(9), &Config{}); len(r.Regressions) != 5 {
		t.Errorf("a serial baseline: %+v", r)
	}
}
