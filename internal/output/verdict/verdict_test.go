package verdict

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/gate/compare"
	"omptel/internal/text"
)

var (
	passed = &compare.Result{Sites: 3}
	failed = &compare.Result{
		Regressions: []*compare.Change{
			{File: "a,b.c", Line: 10, Reason: "grew", Label: "f<T>|g", Message: "+5%; more", Details: []string{"+5%", "more"}},
			{Reason: "peak", Label: "the whole run", Message: "higher", Details: []string{"higher"}},
		},
		Improvements: []*compare.Change{{File: "c.c", Line: 7, Label: "h", Message: "less", Details: []string{"less"}}},
		Notes:        []string{"A note."},
		Update:       "omptel baseline new",
	}
)

func write(t *testing.T, r *compare.Result) map[string]string {
	var plain, markdown, github, junit strings.Builder
	if err := errors.Join(Text(&plain, r, text.Style{Width: 80}), Markdown(&markdown, r), GitHub(&github, r), JUnit(&junit, r)); err != nil {
		t.Fatal(err)
	}
	return map[string]string{"text": plain.String(), "markdown": markdown.String(), "github": github.String(), "junit": junit.String()}
}

func TestEveryFormatTellsTheVerdict(t *testing.T) {
	for format, out := range write(t, passed) {
		if !strings.Contains(out, "No regression at 3 sites") || strings.Contains(out, "update the baseline") || strings.Contains(out, "Regressions") {
			t.Errorf("%s of a pass:\n%s", format, out)
		}
	}
	particular := map[string][]string{
		"text":     {"Regressions\n- f<T>|g\n    +5%\n    more\n- the whole run\n", "Improvements\n- h\n    less\n"},
		"markdown": {`| f&lt;T&gt;\|g | +5%; more |`, "| Improvements | Change |\n| --- | --- |\n| h | less |"},
		"github": {
			"::error file=a%2Cb.c,line=10,title=omptel%3A regression::f<T>|g: +5%25; more\n",
			"::error title=omptel%3A regression::the whole run: higher\n",
			"::notice file=c.c,line=7,title=omptel%3A improvement::h: less\n",
		},
	}
	for format, out := range write(t, failed) {
		for _, want := range append(particular[format], "got worse: 2 regressions", "A note.", "omptel baseline new") {
			if !strings.Contains(out, want) {
				t.Errorf("no %q in %s:\n%s", want, format, out)
			}
		}
	}
}

func TestJUnitFailsACaseForEachRegression(t *testing.T) {
	type testCase struct {
		File    string `xml:"file,attr"`
		Line    int    `xml:"line,attr"`
		Failure string `xml:"failure"`
	}
	type suite struct {
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
	}
	for r, want := range map[*compare.Result]suite{
		passed: {1, 0, []testCase{{}}},
		failed: {2, 2, []testCase{{"a,b.c", 10, "+5%\nmore"}, {"", 0, "higher"}}},
	} {
		var got suite
		if err := xml.Unmarshal([]byte(write(t, r)["junit"]), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestANameNeverBeginsALine(t *testing.T) {
	const name = "NAME\nNAME\rNAME\x1b[31m"
	r := &compare.Result{Regressions: []*compare.Change{{File: name, Line: 1, Label: name, Message: name, Details: []string{name}}}, NewTests: []string{name}, Notes: []string{"On " + name}}
	for format, out := range write(t, r) {
		out = "\n" + out
		if !strings.Contains(out, "NAME") || strings.Contains(out, "\nNAME") || strings.ContainsAny(out, "\r\x1b") {
			t.Errorf("%s: %q", format, out)
		}
	}
}
