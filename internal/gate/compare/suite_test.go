package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"omptel/internal/gate/baseline"
)

// suite makes a baseline in which each test copies so often at one site.
func suite(copies map[string]uint64) *baseline.Baseline {
	var all uint64
	b := &baseline.Baseline{Schema: baseline.Schema}
	for name, n := range copies {
		test := run(n)
		test.Test, all = name, all+n
		b.Tests = append(b.Tests, test)
	}
	b.Sites = run(all).Sites
	return b
}

func reasons(changes []*Change) (list []string) {
	for _, c := range changes {
		list = append(list, strings.TrimSpace(fmt.Sprintf("%s:%d %s", c.Reason, c.Line, strings.Join(c.Tests, ","))))
	}
	return list
}

func TestTestsAreComparedByThemselves(t *testing.T) {
	type tests = map[string]uint64
	for name, c := range map[string]struct {
		next          tests
		worse, listed string
	}{
		"a new test":                     {tests{"a": 10, "b": 20, "c": 5}, "", "+c"},
		"a removed test":                 {tests{"a": 10}, "", "-b"},
		"a removed test hides no growth": {tests{"a": 11}, "grew:10 a", "-b"},
		"nor does another's improvement": {tests{"a": 15, "b": 15}, "grew:10 a", ""},
		"growth in two is one change":    {tests{"a": 11, "b": 21}, "grew:10 a,b", ""},
		"no name is shared":              {tests{"x": 30, "y": 1}, "grew:10", ""},
	} {
		r := Compare(suite(tests{"a": 10, "b": 20}), suite(c.next), &Config{})
		var listed string
		for sign, names := range map[string][]string{"+": r.NewTests, "-": r.RemovedTests} {
			if len(names) > 0 {
				listed += sign + strings.Join(names, ",")
			}
		}
		if worse := strings.Join(reasons(r.Regressions), " "); worse != c.worse || listed != c.listed {
			t.Errorf("%s: regressions %q, tests %q", name, worse, listed)
		}
	}
}

func TestEachBudgetIsItsOwnRegression(t *testing.T) {
	config := &Config{Budgets: []Budget{{"a.c", baseline.H2DCopies, 34}, {"f", baseline.H2DCopies, 30}, {"", baseline.H2DCopies, 35}}}
	r := Compare(suite(map[string]uint64{"a": 30}), suite(map[string]uint64{"a": 30, "new": 5}), config)
	if len(r.Regressions) != 2 || !strings.HasPrefix(r.Regressions[1].Message, "over the budget for a.c;") || !r.OverBudget() ||
		!strings.Contains(r.Regressions[0].Message, "copies to device 35, and the budget is 30 (+5)") {
		t.Errorf("%q", reasons(r.Regressions))
	}
}

func TestWhatBecameOfAKernel(t *testing.T) {
	kernel := func(line int, bytes, singleTeam uint64) *baseline.Site {
		work := baseline.Counts{baseline.Kernels: 10, baseline.AllocBytes: bytes}
		return &baseline.Site{File: "a.c", Function: "f", Line: line, Kind: "target", Count: 10, SingleTeam: singleTeam, Work: work}
	}
	program := func(known bool, unlaunched []int, sites ...*baseline.Site) *baseline.Baseline {
		b := &baseline.Baseline{Schema: baseline.Schema, KernelsKnown: known, Sites: sites}
		for _, line := range unlaunched {
			b.Unlaunched = append(b.Unlaunched, kernel(line, 0, 0).Kernel())
		}
		return b
	}
	for name, c := range map[string]struct {
		next          *baseline.Baseline
		worse, better []string
	}{
		"deleted":                     {program(true, []int{30}, kernel(10, 100, 0)), nil, []string{"removed:20"}},
		"fell back":                   {program(true, []int{21, 31}, kernel(10, 100, 0)), []string{"vanished:21"}, nil},
		"fell back, beside a new one": {program(true, []int{20, 31}, kernel(10, 100, 0), kernel(25, 0, 0)), []string{"vanished:20", "grew:25"}, nil},
		"no table":                    {program(false, nil, kernel(10, 100, 0)), []string{"vanished:20"}, nil},
		"fused":                       {program(true, []int{30}, kernel(10, 120, 0)), nil, []string{"removed:20"}},
		"fused, and larger":           {program(true, []int{30}, kernel(20, 900, 0)), []string{"grew:20"}, []string{"removed:10"}},
		"lost its teams":              {program(true, []int{30}, kernel(10, 100, 0), kernel(20, 700, 10)), []string{"single_team:20"}, nil},
	} {
		r := Compare(program(true, []int{30}, kernel(10, 100, 0), kernel(20, 700, 0)), c.next, &Config{})
		if worse, better := reasons(r.Regressions), reasons(r.Improvements); !slices.Equal(worse, c.worse) || !slices.Equal(better, c.better) {
			t.Errorf("%s: regressions %q, improvements %q", name, worse, better)
		}
	}
	old := program(false, nil, kernel(10, 100, 0))
	old.Schema = 1
	if r := Compare(old, program(true, nil, kernel(10, 100, 10)), &Config{}); r.Changed() {
		t.Errorf("format 1 has no teams, yet: %q", reasons(r.Regressions))
	}
}

func TestDeltasReadWell(t *testing.T) {
	for d, want := range map[Delta]string{
		{baseline.H2DCopies, 200, 300}:      "copies to device 200 → 300 (+100, +50%)",
		{baseline.H2DBytes, 153600, 153608}: "bytes to device 153,600 B → 153,608 B (+8 B, under 0.01%)",
		{baseline.H2DBytes, 153600, 154000}: "bytes to device 153,600 B → 154,000 B (+400 B, +0.26%)",
		{baseline.Kernels, 1000, 1}:         "kernel launches 1,000 → 1 (-999, -99.9%)",
	} {
		if got := d.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, c := range Compare(run(100, 300), run(150, 250), &Config{}).Moved {
		if strings.Contains(c.Message, "%") {
			t.Errorf("a move has a percentage: %s", c.Message)
		}
	}
}
