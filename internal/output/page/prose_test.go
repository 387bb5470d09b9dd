package page

import (
	"strings"
	"testing"

	"omptel/internal/output/report"
	"omptel/internal/source"
)

// In the cases ‹a name›, «a line to paste» and ⟦a place⟧ are marked.
func TestNamesAreSetOffFromWordsThatReadAlike(t *testing.T) {
	site := &source.Site{Frame: source.Frame{File: "a.c", Line: 1, Function: "main"}}
	unmark := strings.NewReplacer("‹", "", "›", "", "«", "`", "»", "`", "⟦", "", "⟧", "")
	for _, want := range []string{
		"Move this enter data of ‹a›, ‹data› before the loop that holds ⟦main a.c:1⟧, and its exit data after it.",
		"Whatever the host reads or changes in that loop then needs a target update.",
		"‹a› is firstprivate, so each kernel gets a new copy, whatever is mapped.",
		"Keep the data on the device. In its own names, main a.c:10 maps ‹to› as to, ‹u[0:n]› as from.",
		"No kernel ran before ‹loop› was overwritten or freed.",
		"Before a.c:7 put «#pragma omp target data map(to: a, u[0:n])».",
	} {
		advice := report.LinkedAdvice{Variables: []string{"a", "data", "host", "loop", "to", "u[0:n]"}}
		advice.Remedy = unmark.Replace(want)
		got := ""
		for _, p := range newPlaces([][]*source.Site{{site}}).finding(advice).Remedy {
			switch {
			case p.Name:
				p.Text = "‹" + p.Text + "›"
			case p.Paste:
				p.Text = "«" + p.Text + "»"
			case p.Place != nil:
				p.Text = "⟦" + p.Text + "⟧"
			}
			got += p.Text
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
