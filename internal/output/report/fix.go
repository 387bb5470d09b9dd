package report

import (
	"fmt"
	"io"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/fix"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// WriteFix says what omptel fix has done for each array.
func WriteFix(w io.Writer, r *fix.Result, style text.Style) error {
	var out strings.Builder
	paragraph := func(words string) { out.WriteString(text.Wrap(text.Line(words), "  ", style.Width) + "\n") }
	out.WriteString("\n")
	if len(r.Left) > 0 {
		paragraph("There is no patch, because the program has mapping mistakes that omptel cannot mend:")
		listMistakes(r.Left, paragraph)
		paragraph("omptel run --accesses says more. Mend them first, or name those that you have judged with --ignore.")
		_, err := io.WriteString(w, out.String())
		return err
	}
	if len(r.Arrays) > 0 {
		out.WriteString(strings.Join(fixTable(r).Lines(style.Width), "\n") + "\n\n")
	}
	for _, note := range fixNotes(r) {
		paragraph(note)
	}
	if len(r.Mended) > 0 {
		paragraph("The patch adds the copies that these reads lacked, so the program's output will change:")
		listMistakes(r.Mended, paragraph)
	}
	switch {
	case r.Patch != nil:
		paragraph(fmt.Sprintf("The patch has passed: it builds, exits as before, has no mistakes, and gives the host's "+
			"reads the right values. That is proven for the paths that ran. The run moves %s in place of %s. "+
			"Savings are estimates for a link of %s.",
			text.Bytes(r.After), bytesBeside(r.Before, r.After), findings.DefaultLink.Describe()))
	case r.HasFailed:
		paragraph("There is no patch, because no edit has passed the check.")
	default:
		paragraph("There is no patch, because omptel sees nothing to gain. The run moves " + text.Bytes(r.Before) + ".")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// bytesBeside adds the difference where rounding would hide it.
func bytesBeside(bytes, other uint64) string {
	if bytes > other && text.Bytes(bytes) == text.Bytes(other) {
		return text.Bytes(bytes-other) + " more"
	}
	return text.Bytes(bytes)
}

func listMistakes(all []*profile.Finding, paragraph func(string)) {
	for _, f := range all {
		at := f.Source
		if f.Access != nil {
			at = *f.Access
		}
		words := fmt.Sprintf("- %s at %s, of %s", f.Kind, at.At.Label(), strings.Join(f.Variables, ", "))
		paragraph(strings.TrimSuffix(words, ", of "))
	}
}

func fixTable(r *fix.Result) *text.Table {
	table := &text.Table{Columns: []text.Column{
		{Title: "array"}, {Title: "size", Right: true, Optional: 1}, {Title: "moved before", Right: true},
		{Title: "after", Right: true}, {Title: "lower bound", Right: true}, {Title: "estimated saving", Right: true},
	}}
	for _, a := range r.Arrays {
		saving := "-"
		if saved := a.Before.Over(findings.DefaultLink) - a.After.Over(findings.DefaultLink); saved > 0 {
			saving = text.Duration(saved)
		}
		table.Rows = append(table.Rows, []string{
			text.Line(a.Name), text.Bytes(a.Bytes), text.Bytes(a.Before.Copied), text.Bytes(a.After.Copied),
			text.Bytes(a.Needed), saving,
		})
	}
	return table
}

// fixNotes has a sentence for each reason, with all the arrays that it holds for.
func fixNotes(r *fix.Result) (notes []string) {
	var order []string
	names := map[string][]string{}
	note := func(words, name string) {
		if names[words] == nil {
			order = append(order, words)
		}
		names[words] = append(names[words], name)
	}
	for _, a := range r.Arrays {
		if a.Why != "" && a.After.Copied == a.Before.Copied {
			note("%s: left as it is, because "+a.Why+".", a.Name)
		} else if a.Why != "" {
			note("%s: not kept on the device throughout, because "+a.Why+".", a.Name)
		}
		if len(a.Guards) > 0 {
			note("%s: guarded by updates at "+text.FirstFew(a.Guards, 6)+", which may touch it on another path.", a.Name)
		}
	}
	for _, words := range order {
		notes = append(notes, strings.Replace(words, "%s", strings.Join(names[words], ", "), 1))
	}
	return notes
}
