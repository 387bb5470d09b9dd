package report

import (
	"strings"
	"testing"

	"omptel/internal/model"
	pt "omptel/internal/profile/profiletest"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

func TestTextAndMarkdown(t *testing.T) {
	for name, test := range map[string]struct {
		journal   string
		top       int
		want, not []string
	}{
		"a clean run": {pt.Setup + pt.Solve(100) + pt.Exit, 0,
			[]string{"heat (pid 7): 900 ns, of which 160 ns in target regions", "leak at setup a.c:10: 1 time, 2.0 KiB",
				"copies to device 1 20 ns 2.0 KiB 95 GiB/s", "solve a.c:20 target 1 100 ns 100 ns", "0 generic-64bit 120 ns 50 ns 50 ns 2.0 KiB u at a.c:10"},
			[]string{"clean exit", "launch", "more site", "frees"}},
		"the top site": {pt.Setup + pt.Solve(100) + pt.Exit, 1, []string{"solve a.c:20 target", "1 more site"}, []string{"enter_data"}},
		"a kill": {pt.Setup + "200 thread=1 target begin id=4 kind=1 site=4", 0,
			[]string{"had no clean exit", "In flight: target at solve a.c:20, on thread 1001"}, []string{"leak"}},
		"a full journal": {pt.Setup + "200 thread=1 target begin id=4 kind=1 site=4\n300 state state=2 detail=34\n" + pt.Exit, 0,
			[]string{"has an incomplete trace"}, []string{"In flight"}},
		"launch times": {`0 device begin device=0 "sm_90"` + pt.Setup + pt.Solve(100) + pt.Exit, 0,
			[]string{"kernels 1 100 ns (launch)", "no times for 1 kernel and 1 copy"}, []string{"GiB/s"}},
		"a failed allocation": {strings.Replace(pt.Setup, "dest=0xd000", "dest=0", 1) + pt.Exit, 0, []string{"1 allocation failed"}, []string{"allocs"}},
		"a pause":             {pt.Solve(100) + "500 control command=2\n" + pt.Exit, 0, []string{"Tracing was paused"}, nil},
		"an escape in a name": {"source 4 a.c:20 red\x1b[31m" + pt.Solve(100) + pt.Exit, 0, []string{"red?[31m a.c:20"}, []string{"\x1b"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := pt.Build(t, model.Filter{}, test.journal)
			var plain, markdown strings.Builder
			pt.Expect(t, nil, WriteText(&plain, r, text.Style{Width: 200}, View{Top: test.top}))
			pt.Expect(t, nil, WriteMarkdown(&markdown, r, View{Top: test.top}))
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

func TestNoFindings(t *testing.T) {
	const partly = "The part that was seen has no waste worth fixing. omptel could not see "
	whole := pt.Solve(100) + pt.Exit
	for _, test := range []struct {
		filter        model.Filter
		journal, want string
	}{
		{model.Filter{}, whole, "No waste worth fixing was found."},
		{model.Filter{Sites: []string{"a.c:20"}}, pt.Setup + whole, "The part that the filter selects has no waste worth fixing."},
		{model.Filter{Sites: []string{"s*x"}}, pt.Setup + whole, "Nothing matches --site 's*x'. The sites are solve a.c:20, setup a.c:10."},
		{model.Filter{Sites: []string{"olv"}}, whole, "Nothing matches --site olv. A pattern must match a whole name; try --site '*olv*'. The sites are solve a.c:20."},
		{model.Filter{From: 500}, pt.Setup + whole, "Nothing matches --from 500ns. The regions began between 100 ns and 200 ns into the run."},
		{model.Filter{Ranges: []string{"step"}}, whole, "Nothing matches --range step. This trace has no ranges; omptel run --ranges records those of NVTX and ROCTx."},
		{model.Filter{}, pt.Solve(100) + "500 control command=2\n" + pt.Exit, partly + "the time in which tracing was paused."},
		{model.Filter{}, pt.Solve(100), partly + "what a process without a clean exit had yet to do, or to free."},
		{model.Filter{Scope: &model.Scope{Unreadable: []string{"b.omptel: it is empty"}}}, whole, partly + "1 journal that cannot be read."},
	} {
		r := pt.Build(t, test.filter, test.journal)
		pt.Expect(t, test.want, r.NoFindings())
		var out strings.Builder
		pt.Expect(t, nil, WriteText(&out, r, text.Style{Width: 200}, DefaultView))
		pt.Expect(t, true, strings.Contains(out.String(), test.want))
		pt.Expect(t, !test.filter.Everything(), strings.Contains(out.String(), "Filtered by --"))
	}
}

func TestTwelveRanks(t *testing.T) {
	var journals []string
	for n := range 12 {
		kernel := 100
		if n == 10 {
			kernel = 580
		}
		journals = append(journals, pt.Rank(n)+pt.Setup+pt.Solve(kernel)+pt.Exit)
	}
	var out strings.Builder
	pt.Expect(t, nil, WriteText(&out, pt.Build(t, model.Filter{}, journals...), text.Style{Width: 200}, DefaultView))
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

func TestMarkdownSetsNamesOff(t *testing.T) {
	line := prose.Piece{Kind: prose.Command, Words: "omptel fix -- ./t_1"}
	remedy := prose.Of("Run ", line, " for a loop in t_1, which maps ", prose.Names("a, u[0:n + 1]", "t_1"), ".")
	pt.Expect(t, "Run `omptel fix -- ./t_1` for a loop in t\\_1, which maps a, `u[0:n + 1]`, `t_1`.", markdownOf(remedy))
}

func TestARemedysTableStaysUnderItsFinding(t *testing.T) {
	table := prose.TableOf(&prose.Table{
		Columns: []text.Column{{Title: "array"}, {Title: "empty"}, {Title: "size", Right: true}},
		Rows:    [][]prose.Text{{prose.Names("a|b"), nil, prose.Of("8 B")}},
	})
	remedy := prose.Paragraphs(prose.Of("These:", table, "More."), prose.Of("Run."))
	pt.Expect(t, "   These:\n     array  size\n     a|b     8 B\n   More.\n   Run.\n",
		remedyText(remedy, text.Style{Width: 80}))
	pt.Expect(t, "These:\n\n   | array | size |\n   | --- | --: |\n   | a\\|b | 8 B |\n\n   More.\n\n   Run.",
		remedyMarkdown(remedy, 3))
}
