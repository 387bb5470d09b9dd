package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/analysis/totals"
	"omptel/internal/comparison"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// Part is one titled table of a comparison.
type Part struct {
	Title   string
	Table   *text.Table
	Changes []*comparison.Row // for each row of the table, if it has such
	More    string
}

// ComparisonTitle names the two runs, and gives the change of the wall time.
func ComparisonTitle(c *comparison.Comparison) string {
	name := func(s *comparison.Side) string {
		if s.Repetitions > 1 {
			return s.Path + " (" + text.Plural(s.Repetitions, "repetition") + ")"
		}
		return s.Path
	}
	title := name(c.Before) + " → " + name(c.After) + ": " + both(c.Whole, timeOf) + ", " + timeChange(c.Whole)
	return strings.TrimSuffix(title, ", ")
}

// ComparisonParts has the top rows of each table, or with 0 all. Tables without rows are left out.
func ComparisonParts(c *comparison.Comparison, top int) []Part {
	those := func(wasThere, isThere bool) []*comparison.Row {
		return slices.DeleteFunc(slices.Clone(c.Main()), func(r *comparison.Row) bool {
			return (r.Before != nil) != wasThere || (r.After != nil) != isThere
		})
	}
	parts := []Part{changePart("Changed", c.By, those(true, true), top)}
	if c.RanksDiffer() {
		parts = append(parts, perRankPart(c.By, those(true, true), top))
	}
	parts = append(parts,
		changePart("New", c.By, those(false, true), top), changePart("Gone", c.By, those(true, false), top))
	if min(c.Before.Ranks, c.After.Ranks) > 1 {
		parts = append(parts, rankPart(c.Ranks, top))
	}
	parts = append(parts, totalsPart(c),
		findingPart("Findings that went", c.Went, top), findingPart("Findings that came", c.Came, top))
	return slices.DeleteFunc(parts, func(p Part) bool { return len(p.Table.Rows) == 0 })
}

// ComparisonNotes are the comparison's own, and what its marks mean.
func ComparisonNotes(c *comparison.Comparison) []string {
	notes := slices.Clone(c.Notes)
	if max(c.Before.Repetitions, c.After.Repetitions) > 1 {
		notes = append(notes, "Times are medians, and ± is the repetition farthest from that. ~ marks a change within noise.")
	} else {
		notes = append(notes, "These are single runs, so a change of time may be noise; omptel run --repeat 5 tells.")
	}
	if slices.ContainsFunc(c.Main(), func(r *comparison.Row) bool { return r.Guessed }) {
		notes = append(notes, "? marks a site that was paired with an earlier one by its work alone.")
	}
	return notes
}

// both shows a figure once if it is the same on both sides, or is on only one.
func both(r *comparison.Row, cell func(*comparison.Figures) string) string {
	if r.Before == nil || r.After == nil {
		return cell(cmp.Or(r.Before, r.After))
	}
	return arrow(cell(r.Before), cell(r.After))
}

func arrow(before, after string) string {
	if before == after {
		return before
	}
	return cmp.Or(before, "0") + " → " + cmp.Or(after, "0")
}

func timeOf(f *comparison.Figures) string {
	cell := boundCell(f.Time, f.LowerBound)
	if f.UpperBound {
		cell = atMostCell(f.Time, true)
	}
	if f.Least != f.Most && f.Time > 0 {
		cell += fmt.Sprintf(" ±%.0f%%", math.Ceil(100*float64(max(f.Most-f.Time, f.Time-f.Least))/float64(f.Time)))
	}
	if f.IsLaunch {
		cell += " (launch)"
	}
	return cell
}

// change has the difference, and the percentage where there was something before.
func change(before, after int64, unit func(int64) string) string {
	sign, difference := "+", after-before
	if difference < 0 {
		sign, difference = "-", -difference
	}
	switch {
	case difference == 0:
		return ""
	case before == 0, difference < before/200:
		return sign + unit(difference)
	}
	percent := text.Percent(difference, before)
	if after > 0 && sign+percent == "-100%" { // which would say that nothing is left
		percent = "99%"
	}
	return sign + unit(difference) + " (" + sign + percent + ")"
}

func bytesOf(n int64) string  { return text.Bytes(uint64(n)) }
func numberOf(n int64) string { return text.Count(uint64(n)) }

func timeChange(r *comparison.Row) string {
	switch {
	case r.IsNoise:
		return fmt.Sprintf("~ (p=%.2f)", *r.P)
	case !r.HasComparableTimes():
		return "not comparable"
	}
	before, after := r.Sides()
	return change(before.Time, after.Time, text.Duration)
}

func label(r *comparison.Row) string {
	if r.Guessed {
		return "? " + r.Name
	}
	return r.Name
}

func changePart(title, by string, rows []*comparison.Row, top int) Part {
	t := &text.Table{Columns: []text.Column{
		left(by, always), left("kind", 4), right("count", 2), right("time", always), right("change", always),
		right("kernel time", 3), right("bytes", always), right("bytes changed", 5),
	}}
	for _, r := range profile.Top(rows, top) {
		before, after := r.Sides()
		t.Rows = append(t.Rows, []string{
			label(r), r.Kind, both(r, func(f *comparison.Figures) string { return countCell(f.Count) }),
			both(r, timeOf), timeChange(r),
			both(r, func(f *comparison.Figures) string { return workCell(f.Tallies.Kernels) }),
			both(r, func(f *comparison.Figures) string { return bytesCell(f.Bytes) }),
			change(int64(before.Bytes), int64(after.Bytes), bytesOf),
		})
	}
	return Part{title, t, profile.Top(rows, top), moreRows(len(rows), top, "more row")}
}

func rankPart(ranks []*comparison.Row, top int) Part {
	part := changePart("Ranks, by their target regions", "rank", ranks, top)
	for i, r := range part.Changes {
		if r.Before == nil {
			part.Table.Rows[i][0] += " (new)"
		} else if r.After == nil {
			part.Table.Rows[i][0] += " (gone)"
		}
	}
	return part
}

func perRankPart(by string, rows []*comparison.Row, top int) Part {
	t := &text.Table{Columns: []text.Column{
		left(by, always), left("kind", 2), right("count", 1), right("time", always), right("change", always),
		right("bytes", always),
	}}
	count := func(n float64) string { return strconv.FormatFloat(math.Round(10*n)/10, 'f', -1, 64) }
	for _, r := range profile.Top(rows, top) {
		before, after := r.Before.PerRank, r.After.PerRank
		t.Rows = append(t.Rows, []string{
			label(r), r.Kind, arrow(count(before.Count), count(after.Count)),
			arrow(boundCell(before.Time, r.Before.LowerBound), boundCell(after.Time, r.After.LowerBound)),
			change(before.Time, after.Time, text.Duration), arrow(bytesCell(before.Bytes), bytesCell(after.Bytes)),
		})
	}
	return Part{Title: "The same for each rank, on average", Table: t}
}

func totalsPart(c *comparison.Comparison) Part {
	t := &text.Table{Columns: []text.Column{
		left("total", always), right("before", always), right("after", always), right("change", always),
	}}
	before, after := c.Whole.Sides()
	add := func(name string, was, is int64, unit func(int64) string) {
		if was != 0 || is != 0 {
			t.Rows = append(t.Rows, []string{name, unit(was), unit(is), change(was, is, unit)})
		}
	}
	for _, r := range []*comparison.Row{c.Whole, c.InRegions, c.InKernels} {
		t.Rows = append(t.Rows, []string{r.Name, cmp.Or(timeOf(r.Before), "0"), cmp.Or(timeOf(r.After), "0"), timeChange(r)})
	}
	was, is := &before.Tallies, &after.Tallies
	add("kernels", int64(was.Kernels.Count), int64(is.Kernels.Count), numberOf)
	copies := func(way string, was, is totals.Tally) {
		add("copies "+way, int64(was.Count), int64(is.Count), numberOf)
		add("bytes "+way, int64(was.Bytes), int64(is.Bytes), bytesOf)
	}
	copies("to device", was.H2D, is.H2D)
	copies("from device", was.D2H, is.D2H)
	copies("between devices", was.D2D, is.D2D)
	add("allocations", int64(was.Allocs.Count), int64(is.Allocs.Count), numberOf)
	add("peak memory", int64(c.Before.PeakBytes), int64(c.After.PeakBytes), bytesOf)
	return Part{Title: "Totals", Table: t}
}

func findingPart(title string, list []*profile.Finding, top int) Part {
	t := &text.Table{Columns: []text.Column{
		left("finding", always), right("count", always), right("bytes", always), left("variables", 1),
	}}
	for _, f := range profile.Top(list, top) {
		name := f.Kind.String()
		if f.At != nil {
			name += " at " + f.At.Label()
		}
		t.Rows = append(t.Rows, []string{name, countCell(f.Count), bytesCell(f.Bytes), text.FirstFew(f.Variables, 3)})
	}
	return Part{Title: title, Table: t, More: moreRows(len(list), top, "more finding")}
}

// WriteComparison writes a comparison for a terminal.
func WriteComparison(w io.Writer, c *comparison.Comparison, style text.Style, top int) error {
	lines := []string{style.Paint(text.Bold, text.Wrap(ComparisonTitle(c), "  ", style.Width))}
	for _, note := range ComparisonNotes(c) {
		lines = append(lines, text.Wrap(note, "  ", style.Width))
	}
	for _, part := range ComparisonParts(c, top) {
		table := part.Table.Lines(style.Width)
		table[0] = style.Paint(text.Faint, table[0])
		lines = slices.Concat(lines, []string{"", style.Paint(text.Bold, part.Title)}, table)
		if part.More != "" {
			lines = append(lines, part.More)
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

// WriteComparisonMarkdown writes a comparison for a pull request or a wiki.
func WriteComparisonMarkdown(w io.Writer, c *comparison.Comparison, top int) error {
	blocks := []string{"## " + text.Markdown(ComparisonTitle(c))}
	for _, note := range ComparisonNotes(c) {
		blocks = append(blocks, text.Markdown(note))
	}
	for _, part := range ComparisonParts(c, top) {
		blocks = append(blocks, "### "+part.Title, strings.TrimSpace(part.Table.Markdown()))
		if part.More != "" {
			blocks = append(blocks, text.Markdown(part.More))
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(blocks, "\n\n"))
	return err
}
