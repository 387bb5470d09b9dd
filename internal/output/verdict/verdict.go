// Package verdict writes the result of a comparison in the forms that people
// and CI systems take. It imports gate and text.
package verdict

import (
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
	return []section{{"Regressions", text.Red, r.Regressions}, {"Improvements", text.Green, r.Improvements}, {"Moved", text.Bold, r.Moved}}
}

func headline(r *compare.Result) string {
	if len(r.Regressions) > 0 {
		return "Offloading got worse: " + text.Plural(len(r.Regressions), "regression")
	}
	return "No regression at " + text.Plural(r.Sites, "site")
}

func advice(r *compare.Result) string {
	if len(r.Regressions) > 0 {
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
	for _, note := range r.Notes {
		out.WriteString(text.Wrap(note, "", style.Width) + "\n\n")
	}
	out.WriteString(style.Paint(text.Bold, headline(r)+".") + "\n")
	if r.Update != "" {
		out.WriteString(advice(r) + "\n  " + text.Line(r.Update) + "\n")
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
	for _, note := range r.Notes {
		out.WriteString("\n" + text.Markdown(note) + "\n")
	}
	if r.Update != "" {
		out.WriteString("\n" + advice(r) + "\n\n    " + text.Line(r.Update) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// GitHub writes the verdict as workflow commands, which GitHub Actions shows at the source lines.
func GitHub(w io.Writer, r *compare.Result) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for i, s := range sections(r) {
		level := "notice"
		if i == 0 {
			level = "error"
		}
		for _, c := range s.changes {
			properties := "title=" + property.Replace("omptel: "+strings.ToLower(strings.TrimSuffix(s.title, "s")))
			if c.File != "" && c.Line > 0 {
				properties = fmt.Sprintf("file=%s,line=%d,%s", property.Replace(c.File), c.Line, properties)
			}
			fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, data.Replace(c.Label+": "+c.Message))
		}
	}
	for _, note := range r.Notes {
		out.WriteString("::notice title=omptel::" + data.Replace(note) + "\n")
	}
	if r.Update != "" {
		out.WriteString("::notice title=omptel::" + data.Replace(advice(r)+" "+r.Update) + "\n")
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
	}{Name: "omptel", Failures: len(r.Regressions), Output: plain(r, text.Style{Width: 100})}
	for _, c := range r.Regressions {
		suite.Cases = append(suite.Cases, testCase{c.Label + ": " + c.Reason, "omptel", c.File, c.Line, &failure{c.Message, strings.Join(c.Details, "\n")}})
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
