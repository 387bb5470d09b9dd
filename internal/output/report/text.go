package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"omptel/internal/profile"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

// WriteText writes the report for a terminal.
func WriteText(w io.Writer, r *profile.Profile, style text.Style, view View) error {
	var out strings.Builder
	paragraph := func(colour, s string) {
		s = text.Wrap(s, "  ", style.Width)
		if colour != "" {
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
		paragraph(text.Yellow, line.String())
	}
	shown, hidden := r.Advice(view.Findings)
	if len(shown) == 0 {
		out.WriteString("\n")
		paragraph("", r.NoFindings())
	}
	for i, finding := range shown {
		out.WriteString("\n")
		paragraph(text.Red, fmt.Sprintf("%d. %s", i+1, finding.Headline))
		out.WriteString("   " + text.WrapAroundCode(finding.Remedy.String(), "   ", style.Width-3) + "\n")
	}
	if hidden != "" {
		out.WriteString("\n")
		paragraph(text.Faint, hidden)
	}
	for _, s := range sections(r, view) {
		table(s.table)
		if s.more != "" {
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
func WriteMarkdown(w io.Writer, r *profile.Profile, view View) error {
	parts := []string{"### " + text.Markdown(r.Title())}
	paragraphs := func(lines ...string) {
		for _, line := range lines {
			parts = append(parts, text.Markdown(line))
		}
	}
	paragraphs(r.Status()...)
	for _, line := range r.Troubles() {
		paragraphs(line.String())
	}
	shown, hidden := r.Advice(view.Findings)
	if len(shown) == 0 {
		paragraphs(r.NoFindings())
	}
	for i, finding := range shown {
		headline := text.Markdown(finding.Headline.String())
		parts = append(parts, fmt.Sprintf("%d. **%s** %s", i+1, headline, markdownOf(finding.Remedy)))
	}
	paragraphs(hidden)
	for _, s := range sections(r, view) {
		if len(s.table.Rows) > 0 {
			parts = append(parts, strings.TrimSpace(s.table.Markdown()))
		}
		paragraphs(s.more)
	}
	paragraphs(r.Notes()...)
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	_, err := io.WriteString(w, strings.Join(parts, "\n\n")+"\n")
	return err
}

// markdownOf makes code of the lines to paste, and of the names that Markdown would otherwise escape.
func markdownOf(t prose.Text) string {
	t = slices.Clone(t)
	for i, p := range t {
		isWord := !strings.ContainsFunc(p.Words, func(r rune) bool { return !unicode.IsLetter(r) })
		if p.Kind == prose.Name && !isWord && !strings.Contains(p.Words, "`") {
			t[i].Kind = prose.Paste
		}
	}
	return text.MarkdownAroundCode(t.String())
}
