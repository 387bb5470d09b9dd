package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"omptel/internal/text"
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer, style text.Style, view View) error {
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
	for _, line := range r.Status() {
		paragraph("", line)
	}
	for _, line := range r.Troubles() {
		paragraph(text.Yellow, line)
	}
	shown, hidden := r.Advice(view.Findings)
	if len(shown) == 0 {
		out.WriteString("\n")
		paragraph("", r.NoFindings())
	}
	for i, finding := range shown {
		out.WriteString("\n")
		paragraph(text.Red, fmt.Sprintf("%d. %s", i+1, finding.Headline))
		out.WriteString("   " + text.WrapAroundCode(finding.Remedy, "   ", style.Width-3) + "\n")
	}
	if hidden != "" {
		out.WriteString("\n")
		paragraph(text.Faint, hidden)
	}
	for _, s := range r.sections(view) {
		if table(s.table); s.more != "" {
			paragraph("", s.more)
		}
	}
	for _, note := range r.Notes() {
		out.WriteString("\n")
		paragraph("", note)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the same as WriteText, for a pull request or a wiki.
func (r *Report) WriteMarkdown(w io.Writer, view View) error {
	parts := []string{"### " + text.Markdown(r.Title())}
	paragraphs := func(lines ...string) {
		for _, line := range lines {
			parts = append(parts, text.Markdown(line))
		}
	}
	paragraphs(r.Status()...)
	paragraphs(r.Troubles()...)
	shown, hidden := r.Advice(view.Findings)
	if len(shown) == 0 {
		paragraphs(r.NoFindings())
	}
	for i, finding := range shown {
		parts = append(parts, fmt.Sprintf("%d. **%s** %s", i+1, text.Markdown(finding.Headline), text.MarkdownAroundCode(finding.withNamesAsCode())))
	}
	paragraphs(hidden)
	for _, s := range r.sections(view) {
		if len(s.table.Rows) > 0 {
			parts = append(parts, strings.TrimSpace(s.table.Markdown()))
		}
		paragraphs(s.more)
	}
	paragraphs(r.Notes()...)
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")+"\n")
	return err
}
