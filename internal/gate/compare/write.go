package compare

import (
	"encoding/xml"
	"fmt"
	"strings"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

var metricWords = map[baseline.Metric]string{
	baseline.Kernels: "kernel launches", baseline.Allocs: "allocations", baseline.AllocBytes: "bytes allocated",
	baseline.H2DCopies: "copies to device", baseline.H2DBytes: "bytes to device",
	baseline.D2HCopies: "copies from device", baseline.D2HBytes: "bytes from device",
	baseline.D2DCopies: "copies between devices", baseline.D2DBytes: "bytes between devices",
	baseline.PeakBytes: "peak device memory", metricTime: "time",
	"distinct_" + baseline.H2DBytes: "distinct sizes to device", "distinct_" + baseline.D2HBytes: "distinct sizes from device",
}

// String reads like "copies to device 200 → 300 (+100, +50%)".
func (d Delta) String() string {
	format := text.Count
	if d.Metric.IsBytes() {
		format = text.Bytes
	} else if d.Metric == metricTime {
		format = func(ns uint64) string { return text.Duration(int64(ns)) }
	}
	difference := "+" + format(d.New-d.Base)
	if d.New < d.Base {
		difference = "-" + format(d.Base-d.New)
	}
	if d.Base > 0 {
		percent := (float64(d.New)/float64(d.Base) - 1) * 100
		if percent > -10 && percent < 10 {
			difference += fmt.Sprintf(", %+.2g%%", percent)
		} else {
			difference += fmt.Sprintf(", %+.0f%%", percent)
		}
	}
	words, ok := metricWords[d.Metric]
	if !ok {
		words = string(d.Metric)
	}
	return fmt.Sprintf("%s %s → %s (%s)", words, format(d.Base), format(d.New), difference)
}

// describe makes Message the whole story, once all metrics are in.
func (c *Change) describe() {
	if c.Message != "" {
		c.details = append(c.details, c.Message)
	}
	for _, d := range c.Metrics {
		c.details = append(c.details, d.String())
	}
	c.Message = strings.Join(c.details, "; ")
}

type section struct {
	title, colour string
	changes       []*Change
}

func (r *Result) sections() []section {
	return []section{{"Regressions", text.Red, r.Regressions}, {"Improvements", text.Green, r.Improvements}, {"Moved", text.Bold, r.Moved}}
}

func (r *Result) verdict() string {
	if len(r.Regressions) > 0 {
		return "Offloading got worse: " + text.Plural(len(r.Regressions), "regression")
	}
	return "No regression at " + text.Plural(r.Sites, "site")
}

func (r *Result) advice() string {
	if len(r.Regressions) > 0 {
		return "If this is intended, update the baseline:"
	}
	return "To keep this, update the baseline:"
}

// Text is the verdict for a terminal or a log.
func (r *Result) Text(style text.Style) string {
	var out strings.Builder
	for _, s := range r.sections() {
		if len(s.changes) == 0 {
			continue
		}
		out.WriteString(style.Paint(s.colour, s.title) + "\n")
		for _, c := range s.changes {
			// The dash keeps a name from beginning a line, where CI systems look for commands.
			out.WriteString("- " + text.Line(c.label) + "\n")
			for _, detail := range c.details {
				out.WriteString("    " + text.Line(detail) + "\n")
			}
		}
		out.WriteString("\n")
	}
	for _, note := range r.Notes {
		out.WriteString(text.Wrap(note, "", style.Width) + "\n\n")
	}
	out.WriteString(style.Paint(text.Bold, r.verdict()+".") + "\n")
	if r.Update != "" {
		out.WriteString(r.advice() + "\n  " + text.Line(r.Update) + "\n")
	}
	return out.String()
}

// Markdown is the verdict for a pull request.
func (r *Result) Markdown() string {
	var out strings.Builder
	out.WriteString("### " + r.verdict() + "\n")
	for _, s := range r.sections() {
		table := text.Table{Columns: []text.Column{{Title: s.title}, {Title: "Change"}}}
		for _, c := range s.changes {
			table.Rows = append(table.Rows, []string{c.label, c.Message})
		}
		if len(table.Rows) > 0 {
			out.WriteString("\n" + table.Markdown())
		}
	}
	for _, note := range r.Notes {
		out.WriteString("\n" + text.Markdown(note) + "\n")
	}
	if r.Update != "" {
		out.WriteString("\n" + r.advice() + "\n\n    " + text.Line(r.Update) + "\n")
	}
	return out.String()
}

// GitHub is the verdict as workflow commands, which GitHub Actions shows at the source lines.
func (r *Result) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for i, s := range r.sections() {
		level := "notice"
		if i == 0 {
			level = "error"
		}
		for _, c := range s.changes {
			properties := "title=" + property.Replace("omptel: "+strings.ToLower(strings.TrimSuffix(s.title, "s")))
			if c.File != "" && c.Line > 0 {
				properties = fmt.Sprintf("file=%s,line=%d,%s", property.Replace(c.File), c.Line, properties)
			}
			fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, data.Replace(c.label+": "+c.Message))
		}
	}
	for _, note := range r.Notes {
		out.WriteString("::notice title=omptel::" + data.Replace(note) + "\n")
	}
	if r.Update != "" {
		out.WriteString("::notice title=omptel::" + data.Replace(r.advice()+" "+r.Update) + "\n")
	}
	return out.String() + r.verdict() + ".\n"
}

// JUnit is the verdict as a test suite: a failed case for each regression, or one that passed.
func (r *Result) JUnit() (string, error) {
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
	}{Name: "omptel", Failures: len(r.Regressions), Output: r.Text(text.Style{Width: 100})}
	for _, c := range r.Regressions {
		suite.Cases = append(suite.Cases, testCase{c.label + ": " + c.Reason, "omptel", c.File, c.Line, &failure{c.Message, strings.Join(c.details, "\n")}})
	}
	if len(suite.Cases) == 0 {
		suite.Cases = []testCase{{Name: "offloading is no worse than the baseline", Class: "omptel"}}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(suite, "", "  ")
	return xml.Header + string(data) + "\n", err
}
