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
		out.WriteString(remedyText(finding.Remedy, style))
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

// remedyText is indented under its headline.
func remedyText(remedy prose.Text, style text.Style) string {
	const indent, tableIndent = "   ", "     "
	var out strings.Builder
	for _, block := range remedy.Blocks() {
		if block.Table == nil {
			out.WriteString(indent + text.WrapAroundCode(block.Text.String(), indent, style.Width-len(indent)) + "\n")
			continue
		}
		lines := block.Table.Plain().Lines(style.Width - len(tableIndent))
		lines[0] = style.Paint(text.Faint, lines[0])
		out.WriteString(tableIndent + strings.Join(lines, "\n"+tableIndent) + "\n")
	}
	return out.String()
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
		number := fmt.Sprintf("%d. ", i+1)
		parts = append(parts, number+"**"+headline+"** "+remedyMarkdown(finding.Remedy, len(number)))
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

// remedyMarkdown indents all lines but the first, so that a table stays within the item of its list.
func remedyMarkdown(remedy prose.Text, indent int) string {
	var blocks []string
	newline := "\n" + strings.Repeat(" ", indent)
	for _, block := range remedy.Blocks() {
		if block.Table == nil {
			blocks = append(blocks, markdownOf(block.Text))
		} else {
			blocks = append(blocks, strings.ReplaceAll(strings.TrimSpace(block.Table.Plain().Markdown()), "\n", newline))
		}
	}
	return strings.Join(blocks, "\n"+newline)
}

// markdownOf makes code of a command, and of the names that Markdown would otherwise escape.
func markdownOf(t prose.Text) string {
	t = slices.Clone(t)
	for i, p := range t {
		isWord := !strings.ContainsFunc(p.Words, func(r rune) bool { return !unicode.IsLetter(r) })
		if p.Kind == prose.Name && !isWord && !strings.Contains(p.Words, "`") {
			t[i].Kind = prose.Command
		}
	}
	return text.MarkdownAroundCode(t.String())
}
