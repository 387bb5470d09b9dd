package compare

import (
	"slices"
	"strings"
	"testing"

	"omptel/internal/gate/baseline"
	"omptel/internal/gate/noise"
)

func run(copies ...uint64) *baseline.Baseline {
	b := &baseline.Baseline{Processes: 1}
	for i, n := range copies {
		b.Sites = append(b.Sites, &baseline.Site{
			File: "src/a.c", Function: "f", Line: 10 * (i + 1), Kind: "update", Count: 100, Work: baseline.Counts{baseline.H2DCopies: n},
		})
	}
	return b
}

func TestAnImprovementHidesNoRegression(t *testing.T) {
	r := Compare(run(100, 5000, 7), run(200, 1000, 1007), &Config{})
	if len(r.Regressions) != 2 || r.Regressions[0].Line != 30 || r.Regressions[1].Line != 10 || len(r.Improvements) != 1 {
		t.Errorf("%+v", r)
	}
	r = Compare(run(100, 300), run(150, 250), &Config{})
	if len(r.Regressions)+len(r.Improvements) != 0 || len(r.Moved) != 2 {
		t.Errorf("a move: %+v", r)
	}
}

func TestNeitherAFallBackNorMoreRunsIsAMove(t *testing.T) {
	sites := func(m baseline.Metric, first, second uint64) *baseline.Baseline {
		b := run(0, 0)
		for i, n := range []uint64{first, second} {
			b.Sites[i].Count, b.Sites[i].Function, b.Sites[i].Work = n, "fg"[i:i+1], baseline.Counts{m: n}
		}
		return b
	}
	if r := Compare(sites(baseline.Kernels, 10, 10), sites(baseline.Kernels, 0, 20), &Config{}); len(r.Regressions) != 2 {
		t.Errorf("a fall-back: %+v", r)
	}
	if r := Compare(sites(baseline.D2HCopies, 100, 1), sites(baseline.D2HCopies, 10, 50), &Config{}); len(r.Regressions) != 1 {
		t.Errorf("more updates: %+v", r)
	}
}

func TestTimes(t *testing.T) {
	timed := func(times ...int64) *baseline.Baseline { return &baseline.Baseline{Times: times} }
	base := timed(100, 101, 102, 99, 98)
	for name, c := range map[string]struct {
		next               *baseline.Baseline
		regressions, notes int
	}{
		"slower":         {timed(130, 131, 129, 135, 128), 1, 0},
		"barely slower":  {timed(105, 106, 104, 105, 107), 0, 0},
		"only noisy":     {timed(90, 160, 150, 95, 140), 0, 0},
		"too few to say": {timed(900, 901), 0, 1},
	} {
		if r := Compare(base, c.next, &Config{Timing: true}); len(r.Regressions) != c.regressions || len(r.Notes) != c.notes {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestTimesOfManySites(t *testing.T) {
	// run has twenty sites of equal times. The first has other ones, if they are given.
	run := func(repetitions int, first ...int64) *baseline.Baseline {
		b := &baseline.Baseline{Times: slices.Repeat([]int64{3000}, repetitions)}
		for line := range 20 {
			site := &baseline.Site{File: "a.c", Function: "f", Line: line + 1, Kind: "update", Count: 1}
			for i := range repetitions {
				site.Times = append(site.Times, int64(100+10*i))
			}
			b.Sites = append(b.Sites, site)
		}
		copy(b.Sites[0].Times, first)
		return b
	}
	for name, c := range map[string]struct {
		base, next  *baseline.Baseline
		regressions int
		note        string
	}{
		"by chance, at p = 0.04": {run(8), run(8, 105, 135, 155, 175, 176, 177, 178, 179), 0, ""},
		"always slower":          {run(8), run(8, 200, 201, 202, 203, 204, 205, 206, 207), 1, ""},
		"too few to tell":        {run(5), run(5, 200, 201, 202, 203, 204), 0, "one of 20 sites from chance, each side needs omptel run --repeat 6"},
	} {
		if p := noise.Compare(c.base.Sites[0].Times, c.next.Sites[0].Times).P; p >= noise.Alpha {
			t.Errorf("%s: alone, the site has p = %g", name, p)
		}
		r := Compare(c.base, c.next, &Config{Timing: true})
		if notes := strings.Join(r.Notes, ""); len(r.Regressions) != c.regressions || !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

// Two kernels each map 100 bytes ten times. Then one new site keeps some bytes mapped for both.
func TestAHoistMayRaiseThePeak(t *testing.T) {
	program := func(eachTime, kept uint64) *baseline.Baseline {
		b := &baseline.Baseline{Peaks: map[string]uint64{"a": max(eachTime, kept)}}
		if kept > 0 {
			work := baseline.Counts{baseline.Allocs: 2, baseline.AllocBytes: kept, baseline.PeakBytes: kept}
			b.Sites = append(b.Sites, &baseline.Site{File: "a.c", Function: "f", Line: 1, Kind: "enter_data", Count: 1, Work: work})
		}
		for line := 2; line <= 3; line++ {
			work := baseline.Counts{baseline.Kernels: 10, baseline.Allocs: eachTime / 10, baseline.AllocBytes: 10 * eachTime}
			b.Sites = append(b.Sites, &baseline.Site{File: "a.c", Function: "f", Line: line, Kind: "target", Count: 10, Work: work})
		}
		return b
	}
	for kept, want := range map[uint64]int{200: 0, 400: 1} {
		if r := Compare(program(100, 0), program(0, kept), &Config{}); len(r.Regressions) != want || want == 0 && len(r.Notes) != 1 {
			t.Errorf("keeping %d bytes: %+v", kept, r)
		}
	}
}

func TestALowerPeakIsNoImprovementAfterAFallBack(t *testing.T) {
	withPeak := func(peak, kernels uint64) *baseline.Baseline {
		b := run(0)
		b.Peaks = map[string]uint64{"a": peak}
		b.Sites[0].Kind, b.Sites[0].Work = "target", baseline.Counts{baseline.Kernels: kernels}
		return b
	}
	for kernels, improvements := range map[uint64]int{5: 1, 0: 0} {
		if r := Compare(withPeak(900, 5), withPeak(100, kernels), &Config{}); len(r.Improvements) != improvements {
			t.Errorf("with %d launches: %+v", kernels, r)
		}
	}
}

func TestOtherWrappersAreNoted(t *testing.T) {
	next := run(1)
	next.Wrappers = []string{"forall.hpp"}
	notes := strings.Join(Compare(run(1), next, &Config{}).Notes, "")
	if !strings.Contains(notes, "the baseline has no wrappers and the run has the wrappers forall.hpp") {
		t.Error(notes)
	}
}
