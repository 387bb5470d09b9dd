package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/text"
)

const header = `
	fact "executable=/bin/heat"
	fact "pid=7"
	source 2 a.c:10 setup
	source 4 a.c:20 solve
	variable 6 u
	0 device begin device=0 "generic-64bit"
`

// setup takes 60 ns to allocate and fill 2 KiB, which nothing frees.
const setup = `
	100 target begin id=1 kind=2 site=2
	110 data_op begin id=2 optype=1 region=1 bytes=2048 src=0xa000 src_device=-1 variable=6
	120 data_op end id=2 optype=1 dest=0xd000
	130 data_op begin id=3 optype=2 region=1 bytes=2048 src_device=-1
	150 data_op end id=3 optype=2
	160 target end id=1 kind=2
`

// solve is a region that is all kernel.
func solve(ns int) string {
	return fmt.Sprintf(`
		200 target begin id=4 kind=1 site=4
		200 submit begin id=5 region=4
		%[1]d submit end id=5
		%[1]d target end id=4 kind=1
	`, 200+ns)
}

const exit = "900 state state=1\n900 state state=3\n"

func rank(n int) string { return fmt.Sprintf("fact \"PMI_RANK=%d\"\n", n) }

func build(t *testing.T, filter model.Filter, journals ...string) *Report {
	r := New()
	for _, journal := range journals {
		a := analysis.New(filter)
		r.Add(a, pipelinetest.Read(t, header+journal, a.Add))
	}
	r.Finish()
	return r
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestRanksMerge(t *testing.T) {
	r := build(t, model.Filter{}, rank(0)+setup+solve(100)+exit, rank(1)+setup+solve(400)+exit, rank(2)+solve(100)+exit)
	expect(t, "heat, 3 ranks: up to 900 ns each, of which up to 460 ns in target regions (720 ns summed over all)", r.Title())
	var sites, findings, devices []string
	for _, s := range r.Sites {
		sites = append(sites, fmt.Sprintf("%s %s: %d in %d ns, slowest %d, %d bytes in", s.Function, s.Kind, s.Count, s.Time, s.Slowest, s.H2D.Bytes))
	}
	expect(t, []string{"solve target: 3 in 600 ns, slowest 400, 0 bytes in", "setup enter_data: 2 in 120 ns, slowest 60, 4096 bytes in"}, sites)
	expect(t, &Imbalance{Ratio: 2, SlowestRank: 1, Min: 100, Mean: 200, Max: 400}, r.Sites[0].Imbalance)
	// Rank 2 never came to setup, and ranks 0 and 1 tie.
	expect(t, &Imbalance{Ratio: 1.5, SlowestRank: 0, Min: 0, Mean: 40, Max: 60}, r.Sites[1].Imbalance)
	for _, f := range r.Findings {
		findings = append(findings, fmt.Sprint(f.Kind, " ", f.Line, f.Count, f.Bytes, f.Variables))
	}
	expect(t, []string{"leak 10 2 4096 [u]"}, findings)
	for _, d := range r.Devices {
		devices = append(devices, fmt.Sprintf("rank %d: peak %d, busy %d, idle %d", d.Rank, d.PeakBytes, d.Busy, d.Idle))
	}
	expect(t, []string{"rank 0: peak 2048, busy 120, idle 50", "rank 1: peak 2048, busy 420, idle 50", "rank 2: peak 0, busy 100, idle 0"}, devices)
}

func TestRanksOfOneTestAreOneJob(t *testing.T) {
	for other, want := range map[string]bool{"heat": true, "heat ": true, "wave": false} {
		r := build(t, model.Filter{}, rank(0)+`fact "OMPTEL_TEST=heat"`+solve(100), rank(1)+`fact "OMPTEL_TEST=`+other+`"`+solve(100))
		expect(t, want, r.isOneJob())
	}
}

func TestNoOffload(t *testing.T) {
	for name, test := range map[string]struct {
		filter   model.Filter
		journals []string
		want     bool
	}{
		"no kernel":                 {model.Filter{}, []string{setup + exit}, true},
		"a kernel in another rank":  {model.Filter{}, []string{exit, solve(1) + exit}, false},
		"a pause may hide a kernel": {model.Filter{}, []string{"1 control command=2\n" + exit}, false},
		"a filter hides the kernel": {model.Filter{Sites: []string{"setup"}}, []string{setup + solve(1) + exit}, false},
	} {
		t.Run(name, func(t *testing.T) {
			found := build(t, test.filter, test.journals...).Findings
			expect(t, test.want, len(found) > 0 && found[0].Kind == "no_offload")
		})
	}
}

func TestMinorFindingsAreCountedAndNotShown(t *testing.T) {
	const scalar = "500 data_op beginend optype=2 site=4 bytes=8 src_device=-1 dest=0xe000\n"
	shown, hidden := build(t, model.Filter{}, setup+solve(100)+scalar+scalar+exit).Advice(5)
	if len(shown) != 1 || !strings.HasPrefix(shown[0].Headline, "leak") || !strings.Contains(hidden, "1 smaller finding") {
		t.Errorf("got %d findings and %q, want the leak and a word on the overwritten scalar", len(shown), hidden)
	}
}

func TestTextAndMarkdown(t *testing.T) {
	for name, test := range map[string]struct {
		journal   string
		top       int
		want, not []string
	}{
		"a clean run": {setup + solve(100) + exit, 0,
			[]string{"heat (pid 7): 900 ns, of which 160 ns in target regions", "leak at setup a.c:10: 1 time, 2.0 KiB",
				"copies to device 1 20 ns 2.0 KiB 95 GiB/s", "solve a.c:20 target 1 100 ns 100 ns", "0 generic-64bit 120 ns 50 ns 50 ns 2.0 KiB u at a.c:10"},
			[]string{"clean exit", "launch", "more site", "frees"}},
		"the top site": {setup + solve(100) + exit, 1, []string{"solve a.c:20 target", "1 more site"}, []string{"enter_data"}},
		"a kill": {setup + "200 thread=1 target begin id=4 kind=1 site=4", 0,
			[]string{"had no clean exit", "In flight: target at solve a.c:20, on thread 1001"}, []string{"leak"}},
		"a full journal": {setup + "200 thread=1 target begin id=4 kind=1 site=4\n300 state state=2 detail=34\n" + exit, 0,
			[]string{"has an incomplete trace"}, []string{"In flight"}},
		"launch times": {`0 device begin device=0 "sm_90"` + setup + solve(100) + exit, 0,
			[]string{"kernels 1 100 ns (launch)", "no times for 1 kernel and 1 copy"}, []string{"GiB/s"}},
		"a failed allocation": {strings.Replace(setup, "dest=0xd000", "dest=0", 1) + exit, 0, []string{"1 allocation failed"}, []string{"allocs"}},
		"a pause":             {solve(100) + "500 control command=2\n" + exit, 0, []string{"Tracing was paused"}, nil},
		"an escape in a name": {"source 4 a.c:20 red\x1b[31m" + solve(100) + exit, 0, []string{"red?[31m a.c:20"}, []string{"\x1b"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := build(t, model.Filter{}, test.journal)
			var plain, markdown strings.Builder
			expect(t, nil, r.WriteText(&plain, text.Style{Width: 200}, View{Top: test.top}))
			expect(t, nil, r.WriteMarkdown(&markdown, View{Top: test.top}))
			for _, out := range []string{plain.String(), strings.NewReplacer("|", "", `\`, "").Replace(markdown.String())} {
				words := strings.Join(strings.Fields(out), " ")
				for _, want := range test.want {
					if !strings.Contains(words, want) {
						t.Errorf("no %q in:\n%s", want, out)
					}
				}
				for _, not := range test.not {
					if strings.Contains(words, not) {
						t.Errorf("%q in:\n%s", not, out)
					}
				}
			}
		})
	}
}

func TestWorkWithoutTimesMakesBusyTimeABound(t *testing.T) {
	r := build(t, model.Filter{}, setup+"170 data_op beginend optype=2 bytes=8 src_device=-1"+solve(100))
	devices, _ := r.topDevices(0)
	expect(t, []string{"≥ 120 ns", "≤ 50 ns", "≤ 50 ns"}, devices.Rows[0][1:4])
}
