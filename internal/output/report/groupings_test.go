package report

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/text"
)

const callSites = `
	source 8 layer.h:5 layer::forall<X>
	source 10 a.c:30 step
	source 12 a.c:31 step
	source 14 a.c:50 main
	source 16 a.c:60 main omp_target_memcpy
	variable 18 v
	variable 20 table+64
	0 device begin device=1 "sm_90"
`

// region is a kernel at a site, reached through the calls at other sites.
func region(from, to int, site byte, callers ...byte) string {
	stack := ""
	if len(callers) > 0 {
		var numbers []byte
		for _, number := range append([]byte{site}, callers...) {
			numbers = append(numbers, number, 0, 0, 0)
		}
		stack = fmt.Sprintf("%d stack %q\n", from, numbers)
	}
	return stack + fmt.Sprintf(`
		%[1]d target begin id=%[1]d kind=1 site=%[3]d
		%[1]d submit begin id=1 region=%[1]d
		%[2]d submit end id=1
		%[2]d target end id=%[1]d kind=1
	`, from, to, site)
}

func rows(t *text.Table, _ string) (lines []string) {
	for _, row := range t.Rows {
		lines = append(lines, strings.Join(strings.Fields(strings.Join(row, " ")), " "))
	}
	return lines
}

var layered = callSites + region(100, 110, 8, 10, 14) + region(200, 250, 8, 12, 14) + region(300, 350, 8, 12, 14) + region(400, 401, 4, 14) + exit

func TestCallTree(t *testing.T) {
	r := build(t, model.Filter{}, layered, layered)
	expect(t, []string{
		"main a.c:50 8 222 ns 8 222 ns",
		"· step a.c:31 4 200 ns 4 200 ns",
		"· · layer::forall<X> layer.h:5 (target) 4 200 ns 4 200 ns",
		"· step a.c:30 2 20 ns 2 20 ns",
		"· · layer::forall<X> layer.h:5 (target) 2 20 ns 2 20 ns",
		"· solve a.c:20 (target) 2 2 ns 2 2 ns",
	}, rows(r.CallerTable(0)))

	// A call keeps the figures of the paths that are not shown.
	table, more := r.CallerTable(1)
	expect(t, "main a.c:50 8 222 ns 8 222 ns", rows(table, "")[0])
	expect(t, []any{3, "2 more paths; --top 0 shows all."}, []any{len(table.Rows), more})
}

func TestWrappers(t *testing.T) {
	for pattern, want := range map[string]string{
		"layer::forall": "step a.c:31 2, step a.c:30 1, solve a.c:20 1, ",
		"*.h":           "step a.c:31 2, step a.c:30 1, solve a.c:20 1, ",
		"layer::* step": "main a.c:50 3, solve a.c:20 1, ",
		"step":          "layer::forall<X> layer.h:5 3, solve a.c:20 1, no pragma",
		"*":             "layer::forall<X> layer.h:5 3, solve a.c:20 1, some work",
	} {
		j, a, r := pipelinetest.Open(t, header+layered), analysis.New(model.Filter{}), New()
		j.Wrappers = &model.Wrappers{Patterns: strings.Fields(pattern)}
		result, _ := j.Read(t.Context(), a.Add)
		r.Add(a, result)
		r.Finish()
		got := ""
		for _, s := range r.Sites {
			got += fmt.Sprintf("%s %d, ", s.site.Label(), s.Count)
		}
		for _, warning := range j.Wrappers.Warnings() {
			got += warning[:9]
		}
		expect(t, want, got)
		expect(t, r.Callers[0].Line, r.Callers[0].Stack[0].Line)
	}
}

func TestGaps(t *testing.T) {
	edges := []string{"(start-up) the first offload 100 ns", "the last offload (exit) 400 ns"}
	const routine = `
		100 data_op begin id=9 optype=2 bytes=8 dest_device=1 src_device=-1 site=16
		110 data_op end id=9 optype=2
	`
	for name, c := range map[string]struct {
		journal string
		want    []string
	}{
		"by the two sites": {region(100, 110, 2) + region(200, 210, 4) + region(220, 230, 2) + region(300, 500, 4),
			[]string{"setup a.c:10 solve a.c:20 2 160 ns 90 ns", "solve a.c:20 setup a.c:10 1 10 ns 10 ns"}},
		"none while another thread's region is open": {
			"100 thread=2 target begin id=7 kind=1 site=8\n400 thread=2 target end id=7 kind=1" + region(110, 120, 2) + region(300, 310, 2) + region(450, 500, 4),
			[]string{"layer::forall<X> layer.h:5 solve a.c:20 1 50 ns 50 ns"}},
		"none while a nowait region drains": {`
			99 task id=0x4000000000000001 flags=8
			100 target begin id=7 kind=1 site=8 device=1 task=0x4000000000000001
			101 target end id=7 kind=1` + region(110, 120, 2) + "400 switch prior=0x4000000000000001 status=1" + region(450, 500, 4),
			[]string{"layer::forall<X> layer.h:5 solve a.c:20 1 50 ns 50 ns"}},
		"it ends when a nowait region is made": {`
			99 task id=0x4000000000000001 flags=8
			100 target begin id=7 kind=1 site=8 task=0x4000000000000001
			110 target end id=7 kind=1
			150 task id=0x4000000000000002 flags=8
			400 target begin id=8 kind=1 site=4 task=0x4000000000000002
			500 target end id=8 kind=1
			`, []string{"layer::forall<X> layer.h:5 solve a.c:20 1 40 ns 40 ns"}},
		"the runtime starts its threads before the first": {region(100, 110, 2) + `
			399 task id=0x4000000000000002 flags=8
			400 target begin id=8 kind=1 site=4 task=0x4000000000000002
			500 target end id=8 kind=1
			`, []string{"setup a.c:10 solve a.c:20 1 ≤ 289 ns 289 ns"}},
		"none across a pause":               {region(100, 110, 2) + "120 control command=2\n300 control command=1" + region(400, 500, 4), nil},
		"a routine's own wait may be in it": {routine + region(400, 500, 4), []string{"main a.c:60 solve a.c:20 1 ≤ 290 ns 290 ns"}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, append(c.want, edges...), rows(build(t, model.Filter{}, callSites+c.journal+exit).GapTable(0)))
		})
	}
}

func TestGapsLeadOnlyIfTheyOutweighTheFindings(t *testing.T) {
	const ms = 1000000
	twoCalls := callSites + region(1*ms, 2*ms, 8, 10, 14) + region(92*ms, 93*ms, 8, 12, 14)
	// A copy that no kernel reads, which takes so long over the default link.
	waste := func(ns int) string {
		return fmt.Sprintf(`
			%[1]d data_op beginend optype=2 bytes=%[2]d dest=0xd000 src_device=-1 site=2
			%[1]d data_op beginend optype=2 bytes=%[2]d dest=0xd000 src_device=-1 site=2
			%[3]d state state=3`, 93*ms, 25*ns, 100*ms)
	}
	advice, _ := build(t, model.Filter{}, twoCalls+waste(7*ms)).Advice(5)
	expect(t, Advice{
		"The device waited for the host after layer::forall<X> layer.h:5 and before layer::forall<X> layer.h:5: 1 time, 90 ms, 90% of the run",
		"That is the host's code between the two, on the way from step a.c:30 to step a.c:31, called from main a.c:50. " +
			"Speed it up, port it, or run nowait regions beside it.",
	}, advice[0].Advice)
	advice, _ = build(t, model.Filter{}, twoCalls+waste(100*ms)).Advice(5)
	expect(t, true, len(advice) == 1 && strings.HasPrefix(advice[0].Headline, "unused_transfer"))
}

// Four gaps of 6% make up a quarter of the run. Only the pair of sites that comes three times is worth a headline.
func TestAGapThatComesOnceMustBeLarge(t *testing.T) {
	const ms = 1000000
	journal := func(sites ...byte) string {
		all := callSites
		for i, site := range sites {
			all += region((7*i+1)*ms, (7*i+2)*ms, site)
		}
		return all + fmt.Sprint(100*ms, " state state=3")
	}
	advice, _ := build(t, model.Filter{}, journal(2, 4, 8, 2, 8)).Advice(5)
	expect(t, 0, len(advice))
	advice, _ = build(t, model.Filter{}, journal(2, 4, 4, 4, 4)).Advice(5)
	expect(t, true, len(advice) == 1 && strings.Contains(advice[0].Headline, "3 times, 18 ms"))
}

func TestVariables(t *testing.T) {
	r := build(t, model.Filter{}, callSites+`
		1 data_op beginend optype=1 bytes=1000 dest=0x1000 src_device=-1 site=2 variable=6
		2 data_op beginend optype=1 bytes=300 dest=0x2000 src_device=-1 site=2 variable=18
		3 data_op beginend optype=2 bytes=100 dest=0x1064 src_device=-1 site=4 variable=18  # a part of u, under a callee's name
		4 data_op beginend optype=3 bytes=300 src=0x2000 dest_device=-1 site=4
		5 data_op beginend optype=4 src=0x1000 dest_device=-1 site=4
		6 data_op beginend optype=1 bytes=20 dest=0x1000 src_device=-1 site=4
		7 data_op beginend optype=2 bytes=20 dest=0x1000 src_device=-1 site=4
		8 data_op beginend optype=2 bytes=8 dest=0x1064 src_device=-1 site=10 variable=20
		9 data_op beginend optype=3 bytes=8 src=0x1064 dest_device=-1 site=12 variable=20
	`)
	expect(t, []string{
		"v 300 B 300 B 1 setup a.c:10", "u 100 B 1000 B 1 setup a.c:10", "(unnamed) 20 B 1 solve a.c:20", "table 8 B 8 B step a.c:30",
	}, rows(r.VariableTable(0)))
	expect(t, 2, len(rows(r.VariableTable(1)))) // the one that fills the device is always there
}
