package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/profile"
	pt "omptel/internal/profile/profiletest"
)

func TestRanksMerge(t *testing.T) {
	r := pt.Build(t, model.Filter{}, pt.Rank(0)+pt.Setup+pt.Solve(100)+pt.Exit, pt.Rank(1)+pt.Setup+pt.Solve(400)+pt.Exit, pt.Rank(2)+pt.Solve(100)+pt.Exit)
	pt.Expect(t, "heat, 3 ranks: up to 900 ns each, of which up to 460 ns in target regions (720 ns summed over all)", r.Title())
	var sites, findings, devices []string
	for _, s := range r.Sites {
		sites = append(sites, fmt.Sprintf("%s %s: %d in %d ns, slowest %d, %d bytes in", s.Function, s.Kind, s.Count, s.Time, s.Slowest, s.H2D.Bytes))
	}
	pt.Expect(t, []string{"solve target: 3 in 600 ns, slowest 400, 0 bytes in", "setup enter_data: 2 in 120 ns, slowest 60, 4096 bytes in"}, sites)
	pt.Expect(t, &profile.Imbalance{Ratio: 2, SlowestRank: 1, Min: 100, Mean: 200, Max: 400}, r.Sites[0].Imbalance)
	// Rank 2 never came to pt.Setup, and ranks 0 and 1 tie.
	pt.Expect(t, &profile.Imbalance{Ratio: 1.5, SlowestRank: 0, Min: 0, Mean: 40, Max: 60}, r.Sites[1].Imbalance)
	for _, f := range r.Findings {
		findings = append(findings, fmt.Sprint(f.Kind, " ", f.Line, f.Count, f.Bytes, f.Variables))
	}
	pt.Expect(t, []string{"leak 10 2 4096 [u]"}, findings)
	for _, d := range r.Devices {
		devices = append(devices, fmt.Sprintf("rank %d: peak %d, busy %d, idle %d", d.Rank, d.PeakBytes, d.Busy, d.Idle))
	}
	pt.Expect(t, []string{"rank 0: peak 2048, busy 120, idle 50", "rank 1: peak 2048, busy 420, idle 50", "rank 2: peak 0, busy 100, idle 0"}, devices)
}

func TestRanksOfOneTestAreOneJob(t *testing.T) {
	for other, want := range map[string]bool{"heat": true, "heat ": true, "wave": false} {
		r := pt.Build(t, model.Filter{}, pt.Rank(0)+`fact "OMPTEL_TEST=heat"`+pt.Solve(100), pt.Rank(1)+`fact "OMPTEL_TEST=`+other+`"`+pt.Solve(100))
		pt.Expect(t, want, r.IsOneJob())
	}
}

func TestWrappers(t *testing.T) {
	for pattern, want := range map[string]string{
		"layer::forall": "step a.c:31 2, step a.c:30 1, solve a.c:20 1, ",
		"*.h":           "step a.c:31 2, step a.c:30 1, solve a.c:20 1, ",
		"layer::* step": "main a.c:50 3, solve a.c:20 1, ",
		"step":          "layer::forall<X> layer.h:5 3, solve a.c:20 1, no pragma",
		"*":             "layer::forall<X> layer.h:5 3, solve a.c:20 1, some work",
	} {
		j, a, r := pipelinetest.Open(t, pt.Header+pt.Layered), analysis.New(model.Filter{}), profile.New()
		j.Wrappers = &model.Wrappers{Patterns: strings.Fields(pattern)}
		result, _ := j.Read(t.Context(), a.Add)
		r.Add(a, result)
		r.Finish()
		got := ""
		for _, s := range r.Sites {
			got += fmt.Sprintf("%s %d, ", s.At.Label(), s.Count)
		}
		for _, warning := range j.Wrappers.Warnings() {
			got += warning[:9]
		}
		pt.Expect(t, want, got)
		pt.Expect(t, r.Callers[0].Line, r.Callers[0].Stack[0].Line)
	}
}
