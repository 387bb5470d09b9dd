// Package verdict writes the result of a comparison in the forms that people
// and CI systems take. It imports gate and text.
package verdict

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"omptel/internal/gate/compare"
	"omptel/internal/text"
)

type section struct {
	title, colour string
	changes       []*compare.Change
}

func sections(r *compare.Result) []section {
	return []section{
		{"Regressions", text.Red, regressions(r)},
		{"Improvements", text.Green, compare.WithPeaksJoined(r.Improvements)},
		{"Moved", text.Bold, r.Moved},
	}
}

func regressions(r *compare.Result) []*compare.Change { return compare.WithPeaksJoined(r.Regressions) }

func headline(r *compare.Result) string {
	if len(r.Regressions) > 0 {
		return "Offloading got worse: " + text.Plural(len(regressions(r)), "regression")
	}
	return "No regression at " + text.Plural(r.Sites, "site")
}

// summary is the sentences between the changes and the headline.
func summary(r *compare.Result) (lines []string) {
	if len(r.NewTests) > 0 {
		lines = append(lines, "New, and held only against budgets: "+compare.TestNames(r.NewTests)+".")
	}
	if len(r.RemovedTests) > 0 {
		lines = append(lines, "Removed, or not in this run: "+compare.TestNames(r.RemovedTests)+".")
	}
	lines = append(lines, r.Notes...)
	lines = append(lines, netTotals(r))
	for _, run := range r.Judged {
		lines = append(lines, "Judged: "+run.String()+".")
	}
	return lines
}

func netTotals(r *compare.Result) string {
	var changed []string
	for _, d := range r.Totals {
		if d.Base != d.New {
			changed = append(changed, d.String())
		}
	}
	title := "Net totals"
	if r.WithoutMappings {
		title += " of what was compared"
	} else if len(r.NewTests)+len(r.RemovedTests) > 0 {
		title += " of the tests on both sides"
	}
	if len(r.Untotalled) > 0 {
		title += ", without the copies and allocations, which depend on the schedule"
	}
	return title + ": " + cmp.Or(strings.Join(changed, "; "), "unchanged") + "."
}

// advice comes before the command that updates the baseline, if there is one. It may be "".
func advice(r *compare.Result) string {
	switch {
	case r.OverBudget():
		return "Bring the work back within the budget, or raise the budget."
	case r.Update == "":
		return ""
	case len(r.Regressions) > 0:
		return "If this is intended, update the baseline:"
	}
	return "To keep this, update the baseline:"
}

// Text writes the verdict for a terminal or a log.
func Text(w io.Writer, r *compare.Result, style text.Style) error {
	_, err := io.WriteString(w, plain(r, style))
	return err
}

func plain(r *compare.Result, style text.Style) string {
	var out strings.Builder
	for _, s := range sections(r) {
		if len(s.changes) == 0 {
			continue
		}
		out.WriteString(style.Paint(s.colour, s.title) + "\n")
		for _, c := range s.changes {
			// The dash keeps a name from beginning a line, where CI systems look for commands.
			out.WriteString("- " + text.Line(c.Label) + "\n")
			for _, detail := range c.Details {
				out.WriteString("    " + text.Line(detail) + "\n")
			}
		}
		out.WriteString("\n")
	}
	for _, line := range summary(r) {
		out.WriteString(text.Line(line) + "\n") // wrapping it could put a name first on a line
	}
	out.WriteString("\n" + style.Paint(text.Bold, headline(r)+".") + "\n")
	if advice := advice(r); advice != "" {
		out.WriteString(advice + "\n")
	}
	if r.Update != "" {
		out.WriteString("  " + text.Line(r.Update) + "\n")
	}
	return out.String()
}

// Markdown writes the verdict for a pull request.
func Markdown(w io.Writer, r *compare.Result) error {
	var out strings.Builder
	out.WriteString("### " + headline(r) + "\n")
	for _, s := range sections(r) {
		table := text.Table{Columns: []text.Column{{Title: s.title}, {Title: "Change"}}}
		for _, c := range s.changes {
			table.Rows = append(table.Rows, []string{c.Label, c.Message})
		}
		if len(table.Rows) > 0 {
			out.WriteString("\n" + table.Markdown())
		}
	}
	for _, line := range summary(r) {
		out.WriteString("\n" + text.Markdown(line) + "\n")
	}
	if advice := advice(r); advice != "" {
		out.WriteString("\n" + advice + "\n")
	}
	if r.Update != "" {
		out.WriteString("\n    " + text.Line(r.Update) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// GitHub writes the verdict as workflow commands, which GitHub Actions shows at the source lines.
func GitHub(w io.Writer, r *compare.Result) error {
	escape := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	data := func(s string) string { return text.Line(escape.Replace(s)) }
	property := func(s string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(s)) }
	var out strings.Builder
	for i, s := range sections(r) {
		level := "notice"
		if i == 0 {
			level = "error"
		}
		for _, c := range s.changes {
			properties := "title=" + property("omptel: "+strings.ToLower(strings.TrimSuffix(s.title, "s")))
			if c.File != "" && c.Line > 0 {
				properties = fmt.Sprintf("file=%s,line=%d,%s", property(c.File), c.Line, properties)
			}
			fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, data(c.Label+": "+c.Message))
		}
	}
	for _, line := range summary(r) {
		out.WriteString("::notice title=omptel::" + data(line) + "\n")
	}
	if advice := advice(r); advice != "" {
		out.WriteString("::notice title=omptel::" + data(strings.TrimSpace(advice+" "+r.Update)) + "\n")
	}
	_, err := io.WriteString(w, out.String()+headline(r)+".\n")
	return err
}

// JUnit writes the verdict as a test suite: a failed case for each regression, or one that passed.
func JUnit(w io.Writer, r *compare.Result) error {
	type failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		File    string   `xml:"file,attr,omitempty"`
		Line    int      `xml:"line,attr,omitempty"`
		Failure *failure `xml:"failure"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
		Output   string     `xml:"system-out"`
	}{Name: "omptel", Failures: len(regressions(r)), Output: plain(r, text.Style{Width: 100})}
	for _, c := range regressions(r) {
		suite.Cases = append(suite.Cases, testCase{
			Name:    c.Label + ": " + c.Reason,
			Class:   "omptel",
			File:    c.File,
			Line:    c.Line,
			Failure: &failure{c.Message, strings.Join(c.Details, "\n")},
		})
	}
	if len(suite.Cases) == 0 {
		suite.Cases = []testCase{{Name: "offloading is no worse than the baseline", Class: "omptel"}}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	}
	return err
}
