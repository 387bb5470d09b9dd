package report

import (
	"strings"
	"syscall"
	"testing"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/text"
)

func TestEndings(t *testing.T) {
	const (
		inKernel = "200 target begin id=4 kind=1 site=4\n210 submit begin id=5 region=4\n"
		another  = "220 thread=1 target begin id=6 kind=2 site=2\n"
	)
	fault := model.Fate{Signal: syscall.SIGSEGV}
	for _, test := range []struct {
		journal string
		fate    model.Fate
		want    string
	}{
		{inKernel, fault, "ended by SIGSEGV in the kernel at a.c:20. No events were lost."},
		{another, fault, "ended by SIGSEGV in the enter data region at a.c:10. No events were lost."},
		{inKernel + another, fault, "ended by SIGSEGV while 2 threads were offloading. No events were lost."},
		{solve(1), fault, "ended by SIGSEGV. No events were lost. Nothing was in flight."},
		{solve(1) + exit, fault, "ended by SIGSEGV during its exit. No events were lost. Nothing was in flight."},
		{inKernel, model.Fate{Exited: true, Status: 3}, "exited with status 3 in the kernel at a.c:20, without its exit handlers. No events were lost."},
		{inKernel, model.Fate{}, "had no clean exit; how it ended is not known. No events were lost."},
		{inKernel, model.Fate{Running: true}, "is still running; these are its figures so far."},
	} {
		r, a := New(), analysis.New(model.Filter{})
		result := pipelinetest.Read(t, header+test.journal, a.Add)
		result.Fate = test.fate
		r.Add(a, result)
		r.Finish()
		expect(t, "heat (pid 7) "+test.want, append(r.Status(), r.Troubles()...)[0])
		expect(t, test.fate.Running, len(r.Troubles()) == 0)
	}
}

func TestNoFindings(t *testing.T) {
	const partly = "The part that was seen has no waste worth fixing. omptel could not see "
	whole := solve(100) + exit
	for _, test := range []struct {
		filter        model.Filter
		journal, want string
	}{
		{model.Filter{}, whole, "No waste worth fixing was found."},
		{model.Filter{Sites: []string{"a.c:20"}}, setup + whole, "The part that the filter selects has no waste worth fixing."},
		{model.Filter{Sites: []string{"s*x"}}, setup + whole, "Nothing matches --site 's*x'. The sites are solve a.c:20, setup a.c:10."},
		{model.Filter{Sites: []string{"olv"}}, whole, "Nothing matches --site olv. A pattern must match a whole name; try --site '*olv*'. The sites are solve a.c:20."},
		{model.Filter{From: 500}, setup + whole, "Nothing matches --from 500ns. The regions began between 100 ns and 200 ns into the run."},
		{model.Filter{Ranges: []string{"step"}}, whole, "Nothing matches --range step. This trace has no ranges; omptel run --ranges records those of NVTX and ROCTx."},
		{model.Filter{}, solve(100) + "500 control command=2\n" + exit, partly + "the time in which tracing was paused."},
		{model.Filter{}, solve(100), partly + "what a process without a clean exit had yet to do, or to free."},
		{model.Filter{Scope: &model.Scope{Unreadable: []string{"b.omptel: it is empty"}}}, whole, partly + "1 journal that cannot be read."},
	} {
		r := build(t, test.filter, test.journal)
		expect(t, test.want, r.NoFindings())
		var out strings.Builder
		expect(t, nil, r.WriteText(&out, text.Style{Width: 200}, DefaultView))
		expect(t, true, strings.Contains(out.String(), test.want))
		expect(t, !test.filter.Everything(), strings.Contains(out.String(), "Filtered by --"))
	}
}

func TestOverlappingRegionsCountOnceInTheTitle(t *testing.T) {
	const threads = `
		100 thread=1 target begin id=1 kind=1 site=4
		700 thread=1 target end id=1 kind=1
		200 thread=2 target begin id=2 kind=1 site=2
		800 thread=2 target end id=2 kind=1
	`
	expect(t, "heat (pid 7): 900 ns, of which 700 ns in target regions (1.2 µs summed, as they overlap)", build(t, model.Filter{}, threads+exit).Title())
	expect(t, "heat (pid 7): 900 ns, of which 600 ns in the selected target regions", build(t, model.Filter{From: 150}, threads+exit).Title())
	const killed = "800 target begin id=6 kind=1 site=4\n850 submit begin id=7 region=6"
	expect(t, "heat (pid 7): 850 ns, of which 100 ns in target regions", build(t, model.Filter{}, solve(100)+killed).Title())
}

func TestTwelveRanks(t *testing.T) {
	var journals []string
	for n := range 12 {
		kernel := 100
		if n == 10 {
			kernel = 580
		}
		journals = append(journals, rank(n)+setup+solve(kernel)+exit)
	}
	var out strings.Builder
	expect(t, nil, build(t, model.Filter{}, journals...).WriteText(&out, text.Style{Width: 200}, DefaultView))
	words := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"peak memory 10 900 ns 640 ns 1 580 ns 2.0 KiB 2.0 KiB 0 900 ns 160 ns", " 11 900 ns 160 ns ",
		"The slowest is rank 10, with 640 ns in target regions: 3.20 times the mean.", "4 more devices; --top 0 shows all.",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in:\n%s", want, out.String())
		}
	}
}

func TestLongNamesDoNotSwampHeadlines(t *testing.T) {
	name := "source 2 a.cpp:10 grid::fill<" + strings.Repeat("std::vector<double>,", 20) + "int>"
	shown, _ := build(t, model.Filter{}, name+setup+solve(1)+exit).Advice(1)
	expect(t, "leak at grid::fill a.cpp:10: 1 time, 2.0 KiB", shown[0].Headline)
}

func TestTitleDoesNotCallAnUnknownTimeZero(t *testing.T) {
	expect(t, "heat (pid 7): 850 ns, of which an unknown time in target regions",
		build(t, model.Filter{}, "800 target begin id=6 kind=1 site=4\n850 submit begin id=7 region=6").Title())
	for journal, want := range map[string]string{exit: "an unknown time", solve(100) + exit: "at least 100 ns"} {
		r := build(t, model.Filter{}, journal)
		r.Processes[0].Damaged = true
		expect(t, "heat (pid 7): 900 ns, of which "+want+" in target regions", r.Title())
	}
}

func TestHiddenWorkIsNotCalledIdle(t *testing.T) {
	for _, sites := range [][]string{nil, {"a.c:*"}} {
		r := build(t, model.Filter{Sites: sites}, setup+solve(100)+exit)
		table, _ := r.topDevices(0)
		expect(t, sites == nil, strings.Contains(table.Lines(200)[0], "idle"))
		expect(t, sites != nil, r.Devices[0].IdleUpperBound)
	}
}

func TestMarkdownSetsNamesOff(t *testing.T) {
	a := LinkedAdvice{Variables: []string{"a", "u[0:n + 1]", "t_1"}}
	a.Remedy = "Put `map(to: t_1, u[0:n + 1])` around a loop in t_12, which maps u[0:n + 1], t_1."
	expect(t, "Put `map(to: t_1, u[0:n + 1])` around a loop in t_12, which maps `u[0:n + 1]`, `t_1`.", a.withNamesAsCode())
}
