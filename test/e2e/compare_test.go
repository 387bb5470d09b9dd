package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

type comparedFigures struct {
	Count, Bytes int
	Time         int                         `json:"time_ns"`
	Least        int                         `json:"min_time_ns"`
	PerRank      *struct{ Count, Bytes int } `json:"per_rank"`
}

type comparedRow struct {
	Name, Kind, Function string
	Before, After        *comparedFigures
	P                    *float64 `json:"p_value"`
	IsNoise              bool     `json:"within_noise"`
}

type comparison struct {
	Sites, Rows, Ranks []comparedRow
	Came               []h.Site `json:"findings_came"`
	Went               []h.Site `json:"findings_went"`
	Notes              []string
}

func compareRuns(t *testing.T, dir string, words ...string) comparison {
	return h.Decode[comparison](t, h.Must(t, dir, append([]string{h.Omptel, "compare", "-f", "json"}, words...)...).Stdout)
}

func TestCompareShowsWhatTuningDid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "-q", "--hash", "-o", "before", h.Build(t, "examples/heat.c"), "32", "10")
	h.Must(t, dir, h.Omptel, "run", "-q", "-o", "after", h.Build(t, "examples/heat_tuned.c"), "32", "10")
	const array = 32 * 32 * 8
	c := compareRuns(t, dir, "before", "after")
	step := c.Sites[slices.IndexFunc(c.Sites, func(r comparedRow) bool { return r.Kind == "target" })]
	if len(c.Sites) != 3 || step.Before.Count != 10 || step.Before.Bytes != 40*array || step.After.Count != 10 || step.After.Bytes != 0 {
		t.Errorf("sites: %+v", c.Sites)
	}
	// Only hashes show a round trip, so its absence afterwards says nothing.
	kinds := func(list []h.Site) (all []string) {
		for _, f := range list {
			all = append(all, f.Kind)
		}
		return all
	}
	if went := kinds(c.Went); !slices.Contains(went, "repeated_alloc") || slices.Contains(went, "round_trip") || len(c.Came) > 0 {
		t.Errorf("went: %v; came: %v", went, kinds(c.Came))
	}
	h.Contains(t, strings.Join(c.Notes, "\n"), "round_trip are not compared: after is not a trace from omptel run --hash")

	for by, want := range map[string][]int{"variable": {1, 2}, "array": {1, 2}} {
		var got []int
		for _, row := range compareRuns(t, dir, "before", "after", "--by", by).Rows {
			if row.Before != nil && row.After != nil && row.Before.Bytes == 20*array {
				got = append(got, row.After.Bytes/array)
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("by %s, the arrays are now copied %v times", by, got)
		}
	}
	for _, by := range []string{"caller", "gap"} {
		isPaired := func(r comparedRow) bool { return r.Before != nil && r.After != nil && r.Before.Count == r.After.Count }
		if rows := compareRuns(t, dir, "before", "after", "--by", by).Rows; !slices.ContainsFunc(rows, isPaired) {
			t.Errorf("by %s: %+v", by, rows)
		}
	}
	if sites := compareRuns(t, dir, "before", "after", "--site", "step").Sites; len(sites) != 1 {
		t.Errorf("filtered: %+v", sites)
	}

	for format, parts := range map[string][]string{
		"text":     {"320 KiB → 0", "\nNew\n", "Findings that went"},
		"markdown": {"### New", "| 320 KiB → 0 |"},
		"csv":      {",before_h2d_bytes,", ",163840,"},
	} {
		h.Contains(t, h.Must(t, dir, h.Omptel, "compare", "before", "after", "-f", format).Stdout, parts...)
	}
	h.Must(t, dir, h.Omptel, "compare", "before", "after", "-f", "html", "-o", "change.html")
	b := h.NewBrowser(t)
	b.Open("file://" + filepath.Join(dir, "change.html"))
	b.WaitForText("320 KiB → 0", "repeated_alloc")
	// The kernel's bytes are the largest change, so their bar fills the left half of its cell.
	const shares = `(() => { const bar = document.querySelectorAll("td.change span")[1], box = bar.getBoundingClientRect(), cell = bar.parentNode.getBoundingClientRect();
		return Math.round(box.right - (cell.left + cell.right) / 2) + " " + (box.width > 0.4 * cell.width) })()`
	if got := b.Eval(shares); got != "0 true" {
		t.Errorf("the bar's distance from the middle, and whether it is long: %s", got)
	}
	b.Screenshot("compare.png")
}

func TestCompareMarksNoiseOnlyWithEnoughRepetitions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Write(t, filepath.Join(dir, "nap.c"), `#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  int microseconds = atoi(argv[argc - 1]);
#pragma omp target
  usleep(microseconds);
}`)
	nap := h.Build(t, filepath.Join(dir, "nap.c"))
	for folder, words := range map[string][]string{"short": {"4", "1000"}, "long": {"4", "500000"}, "few": {"2", "1000"}} {
		h.Must(t, dir, h.Omptel, "run", "-q", "-o", folder, "--repeat", words[0], nap, words[1])
	}
	if site := compareRuns(t, dir, "short", "long").Sites[0]; site.IsNoise || site.P == nil || site.After.Count != 1 || site.After.Least < 5e8 {
		t.Errorf("a longer nap: %+v, after %+v", site, site.After)
	}
	if site := compareRuns(t, dir, "short", "short").Sites[0]; !site.IsNoise {
		t.Errorf("the same times: %+v", site)
	}
	few := compareRuns(t, dir, "few", "long")
	if few.Sites[0].P != nil || !strings.Contains(strings.Join(few.Notes, ""), "each side needs 4 repetitions") {
		t.Errorf("two repetitions: %+v", few)
	}
}

func TestCompareOtherNumbersOfRanks(t *testing.T) {
	t.Parallel()
	dir, program := t.TempDir(), h.BuildRanks(t)
	for _, ranks := range []string{"1", "3"} {
		h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "-o", ranks, "--"}, h.MPIRun(ranks, program)...)...)
	}
	c := compareRuns(t, dir, "1", "3")
	work := c.Sites[1] // the nap of a second is the largest change
	if work.Function != "work" || work.After.Count != 600 || work.Before.PerRank.Count != 100 || work.After.PerRank.Bytes != 200*8 || len(c.Ranks) != 3 {
		t.Errorf("%+v, after %+v; ranks %+v", work, work.After, c.Ranks)
	}
	h.Contains(t, h.Must(t, dir, h.Omptel, "compare", "1", "3").Stdout, "ranks went from 1 to 3", "for each rank", "100 → 200")
}

func TestCompareFollowsASiteWhoseLineMoved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const program = `int main(void) {
  static char a[100], b[7];
#pragma omp target map(to : a)
  a[0]++;
#pragma omp target map(to : b)
  b[1]--;
}`
	for name, top := range map[string]string{"before": "", "after": "\n\n"} {
		source := filepath.Join(dir, name+"-source/p.c")
		h.Write(t, source, top+program)
		h.Must(t, dir, h.Omptel, "run", "-q", "-o", name, h.Build(t, source))
	}
	sites := compareRuns(t, dir, "before", "after", "--site", "p.c:5").Sites
	changed := func(r comparedRow) bool { return r.Before == nil || r.After == nil || r.Before.Bytes != r.After.Bytes }
	if len(sites) != 2 || slices.ContainsFunc(sites, changed) {
		t.Errorf("%+v", sites)
	}
	h.Contains(t, h.Must(t, dir, h.Omptel, "compare", "before", "after", "--site", "nope").Stdout, "Nothing matches --site nope")
}
