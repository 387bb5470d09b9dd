package text_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/text"
)

var table = text.Table{
	Columns: []text.Column{{Title: "site"}, {Title: "empty"}, {Title: "n", Right: true}, {Title: "time", Optional: 1}, {Title: "note", Optional: 2}},
	Rows:    [][]string{{"abcdefghijklmnopqrstuvwxyz0123", "", "100", "1 µs", ""}, {"a|b\n", "", "2", "", "slow"}},
}

func TestTableFitsTheWidth(t *testing.T) {
	for width, want := range map[int]string{
		47: `
site                              n  time  note
abcdefghijklmnopqrstuvwxyz0123  100  1 µs
a|b?                              2        slow`,
		45: `
site                            n  time  note
abcdefghijklmn…rstuvwxyz0123  100  1 µs
a|b?                            2        slow`,
		44: `
site                              n  time
abcdefghijklmnopqrstuvwxyz0123  100  1 µs
a|b?                              2`,
		17: `
site            n
abcdef…z0123  100
a|b?            2`,
	} {
		if got := "\n" + strings.Join(table.Lines(width), "\n"); got != want {
			t.Errorf("width %d: got%s\nwant%s", width, got, want)
		}
	}
}

func TestTableAsMarkdown(t *testing.T) {
	const want = `| site | n | time | note |
| --- | --: | --- | --- |
| abcdefghijklmnopqrstuvwxyz0123 | 100 | 1 µs |  |
| a\|b? | 2 |  | slow |
`
	if diff := cmp.Diff(want, table.Markdown()); diff != "" {
		t.Error(diff)
	}
}

func TestCompactDropsEmptyColumns(t *testing.T) {
	wide := text.Table{Columns: []text.Column{{Title: "a"}, {Title: "b"}}, Rows: [][]string{{"", "1"}, {"", ""}}}
	want := &text.Table{Columns: []text.Column{{Title: "b"}}, Rows: [][]string{{"1"}, {""}}}
	if diff := cmp.Diff(want, wide.Compact()); diff != "" {
		t.Error(diff)
	}
}
