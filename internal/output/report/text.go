package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"omptel/internal/text"
)

// WriteText writes the report for a terminal, with at most top sites; 0 is all.
func (r *Report) WriteText(w io.Writer, style text.Style, top int) error {
	var out strings.Builder
	paragraph := func(colour, s string) {
		if s = text.Wrap(s, "  ", style.Width); colour != "" {
			s = style.Paint(colour, s)
		}
		out.WriteString(s + "\n")
	}
	table := func(t *text.Table) {
		if len(t.Rows) > 0 {
			lines := t.Lines(style.Width)
			out.WriteString("\n" + style.Paint(text.Faint, lines[0]) + "\n" + strings.Join(lines[1:], "\n") + "\n")
		}
	}

	paragraph(text.Bold, r.Title())
	for _, line := range r.Troubles() {
		paragraph(text.Yellow, line)
	}
	shown, hidden := r.ImportantFindings(5)
	for i, finding := range shown {
		out.WriteString("\n")
		paragraph(text.Red, fmt.Sprintf("%d. %s", i+1, finding.Headline()))
		out.WriteString("   " + text.Wrap(finding.Remedy, "   ", style.Width-3) + "\n")
	}
	if hidden != "" {
		out.WriteString("\n")
		paragraph(text.Faint, hidden)
	}
	table(r.TotalsTable())
	sites, more := r.SiteTable(top)
	table(sites)
	if more != "" {
		paragraph("", more)
	}
	table(r.DeviceTable())
	for _, note := range r.Notes() {
		out.WriteString("\n")
		paragraph("", note)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the same as WriteText, for a pull request or a wiki.
func (r *Report) WriteMarkdown(w io.Writer, top int) error {
	parts := []string{"### " + text.Markdown(r.Title())}
	paragraphs := func(lines ...string) {
		for _, line := range lines {
			parts = append(parts, text.Markdown(line))
		}
	}
	paragraphs(r.Troubles()...)
	shown, hidden := r.ImportantFindings(10)
	for i, finding := range shown {
		parts = append(parts, fmt.Sprintf("%d. **%s** %s", i+1, text.Markdown(finding.Headline()), text.Markdown(finding.Remedy)))
	}
	paragraphs(hidden)
	sites, more := r.SiteTable(top)
	for _, t := range []*text.Table{r.TotalsTable(), sites, r.DeviceTable()} {
		if len(t.Rows) > 0 {
			parts = append(parts, strings.TrimSpace(t.Markdown()))
		}
	}
	paragraphs(append(r.Notes(), more)...)
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")+"\n")
	return err
}
