package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	pt "omptel/internal/profile/profiletest"
)

func TestNoOffload(t *testing.T) {
	for name, test := range map[string]struct {
		filter   model.Filter
		journals []string
		want     bool
	}{
		"no kernel":                 {model.Filter{}, []string{pt.Setup + pt.Exit}, true},
		"a kernel in another rank":  {model.Filter{}, []string{pt.Exit, pt.Solve(1) + pt.Exit}, false},
		"a pause may hide a kernel": {model.Filter{}, []string{"1 control command=2\n" + pt.Exit}, false},
		"a filter hides the kernel": {model.Filter{Sites: []string{"setup"}}, []string{pt.Setup + pt.Solve(1) + pt.Exit}, false},
	} {
		t.Run(name, func(t *testing.T) {
			found := pt.Build(t, test.filter, test.journals...).Findings
			pt.Expect(t, test.want, len(found) > 0 && found[0].Kind == findings.NoOffload)
		})
	}
}

func TestMinorFindingsAreCountedAndNotShown(t *testing.T) {
	const scalar = "500 data_op beginend optype=2 site=4 bytes=8 src_device=-1 dest=0xe000\n"
	shown, hidden := pt.Build(t, model.Filter{}, pt.Setup+pt.Solve(100)+scalar+scalar+pt.Exit).Advice(5)
	if len(shown) != 1 || shown[0].Kind != "leak" || !strings.Contains(hidden, "1 smaller finding") {
		t.Errorf("got %d findings and %q, want the leak and a word on the overwritten scalar", len(shown), hidden)
	}
}

func TestLongNamesDoNotSwampHeadlines(t *testing.T) {
	name := "source 2 a.cpp:10 grid::fill<" + strings.Repeat("std::vector<double>,", 20) + "int>"
	shown, _ := pt.Build(t, model.Filter{}, name+pt.Setup+pt.Solve(1)+pt.Exit).Advice(1)
	pt.Expect(t, "leak at grid::fill a.cpp:10: 1 time, 2.0 KiB", shown[0].Headline.String())
}

func TestGapsLeadOnlyIfTheyOutweighTheFindings(t *testing.T) {
	const ms = 1000000
	twoCalls := pt.CallSites + pt.Region(1*ms, 2*ms, 8, 10, 14) + pt.Region(92*ms, 93*ms, 8, 12, 14)
	// A copy that no kernel reads, which takes so long over the default link.
	waste := func(ns int) string {
		return fmt.Sprintf(`
			%[1]d data_op beginend optype=2 bytes=%[2]d dest=0xd000 src_device=-1 site=2
			%[1]d data_op beginend optype=2 bytes=%[2]d dest=0xd000 src_device=-1 site=2
			%[3]d state state=3`, 93*ms, 25*ns, 100*ms)
	}
	advice, _ := pt.Build(t, model.Filter{}, twoCalls+waste(7*ms)).Advice(5)
	pt.Expect(t, []string{
		"The device waited for the host after layer::forall<X> layer.h:5 and before layer::forall<X> layer.h:5: 1 time, 90 ms, 90% of the run",
		"That is the host's code between the two, on the way from step a.c:30 to step a.c:31, called from main a.c:50. " +
			"Speed it up, port it, or run nowait regions beside it.",
	}, []string{advice[0].Headline.String(), advice[0].Remedy.String()})
	advice, _ = pt.Build(t, model.Filter{}, twoCalls+waste(100*ms)).Advice(5)
	pt.Expect(t, true, len(advice) == 1 && advice[0].Kind == "unused_transfer")
}

// Four gaps of 6% make up a quarter of the run. Only the pair of sites that comes three times is worth a headline.
func TestAGapThatComesOnceMustBeLarge(t *testing.T) {
	const ms = 1000000
	journal := func(sites ...byte) string {
		all := pt.CallSites
		for i, site := range sites {
			all += pt.Region((7*i+1)*ms, (7*i+2)*ms, site)
		}
		return all + fmt.Sprint(100*ms, " state state=3")
	}
	advice, _ := pt.Build(t, model.Filter{}, journal(2, 4, 8, 2, 8)).Advice(5)
	pt.Expect(t, 0, len(advice))
	advice, _ = pt.Build(t, model.Filter{}, journal(2, 4, 4, 4, 4)).Advice(5)
	pt.Expect(t, true, len(advice) == 1 && advice[0].Count == 3 && advice[0].Time == 18*ms)
}
