package page

import (
	"html/template"
	"io"

	"omptel/internal/comparison"
	"omptel/internal/output/report"
	"omptel/internal/text"
)

// bar is a change, drawn from the middle of its cell.
type bar struct {
	Class   string
	Percent float64 // of the half that it lies in
}

// WriteComparison writes a page without scripts, with a bar for each change of time and of bytes.
func WriteComparison(w io.Writer, c *comparison.Comparison, top int) error {
	// The ranks' bars have a scale of their own.
	scales := map[*comparison.Row][2]int64{}
	for _, rows := range [][]*comparison.Row{c.Main(), c.Ranks} {
		largest := [2]int64{1, 1}
		for _, r := range rows {
			largest = [2]int64{max(largest[0], r.Change, -r.Change), max(largest[1], r.BytesChange, -r.BytesChange)}
		}
		for _, r := range rows {
			scales[r] = largest
		}
	}
	barOf := func(change, largest int64, isNoise bool) bar {
		b := bar{"more", 100 * float64(max(change, -change)) / float64(largest)}
		if change < 0 {
			b.Class = "less"
		}
		if isNoise {
			b.Class += " noise"
		}
		return b
	}
	page, err := template.New("comparison.html").Funcs(template.FuncMap{
		"line": text.Line,
		"bars": func(r *comparison.Row) []bar {
			return []bar{barOf(r.Change, scales[r][0], r.IsNoise), barOf(r.BytesChange, scales[r][1], false)}
		},
	}).ParseFS(pageFiles, "comparison.html")
	if err != nil {
		return err
	}
	parts := report.ComparisonParts(c, top)
	for i := range parts {
		parts[i].Table = parts[i].Table.Compact()
	}
	return page.Execute(w, map[string]any{
		"Title": report.ComparisonTitle(c), "Notes": report.ComparisonNotes(c), "Parts": parts,
		"Style": template.CSS(joined("page.css", "comparison.css")),
	})
}
