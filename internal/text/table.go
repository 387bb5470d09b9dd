package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Column describes one column of a Table.
type Column struct {
	Title string
	Right bool // aligned to the right
	// Of the columns that do not fit, those with the highest Optional go first. 0 always stays.
	Optional int
}

// Table lays rows out for a terminal or for Markdown. Columns without any text are left out.
type Table struct {
	Columns []Column
	Rows    [][]string
}

func (t *Table) used() (columns []int) {
	for i := range t.Columns {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[i] != "" }) {
			columns = append(columns, i)
		}
	}
	return columns
}

// Compact returns the table without its empty columns.
func (t *Table) Compact() *Table {
	compact := &Table{Rows: make([][]string, len(t.Rows))}
	for _, i := range t.used() {
		compact.Columns = append(compact.Columns, t.Columns[i])
		for r, row := range t.Rows {
			compact.Rows[r] = append(compact.Rows[r], row[i])
		}
	}
	return compact
}

func (t *Table) titles() (titles []string) {
	for _, c := range t.Columns {
		titles = append(titles, c.Title)
	}
	return titles
}

// columnGap is the spaces between two columns on a terminal.
const columnGap = 2

// Lines returns the titles and the rows in at most width characters, by
// shortening the first column and then dropping optional ones.
func (t *Table) Lines(width int) (lines []string) {
	rows := append([][]string{t.titles()}, t.Rows...)
	columns, widths := t.fit(rows, width)
	for _, row := range rows {
		var cells []string
		for _, i := range columns {
			cell := Shorten(Line(row[i]), widths[i])
			pad := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if t.Columns[i].Right {
				cell = pad + cell
			} else {
				cell += pad
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, strings.Repeat(" ", columnGap)), " "))
	}
	return lines
}

// fit returns the indexes of the columns to show within a width, and the width of each column.
func (t *Table) fit(rows [][]string, width int) (columns, widths []int) {
	// The first column shrinks to narrow before any other is dropped, and to narrowest once none can be.
	const narrow, narrowest = 28, 12
	widths = make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	columns = t.used()
	for len(columns) > 0 {
		room := width
		for _, i := range columns[1:] {
			room -= columnGap + widths[i]
		}
		least := slices.MaxFunc(columns, func(a, b int) int { return t.Columns[a].Optional - t.Columns[b].Optional })
		if first := columns[0]; room >= min(widths[first], narrow) || t.Columns[least].Optional == 0 {
			widths[first] = min(widths[first], max(room, narrowest))
			break
		}
		columns = slices.DeleteFunc(columns, func(i int) bool { return i == least })
	}
	return columns, widths
}

// Markdown returns the table in GitHub's syntax, with every cell escaped.
func (t *Table) Markdown() string {
	var out strings.Builder
	columns := t.used()
	write := func(cell func(int) string) {
		for _, i := range columns {
			out.WriteString("| " + cell(i) + " ")
		}
		out.WriteString("|\n")
	}
	write(func(i int) string { return t.Columns[i].Title })
	write(func(i int) string {
		if t.Columns[i].Right {
			return "--:"
		}
		return "---"
	})
	for _, row := range t.Rows {
		write(func(i int) string { return Markdown(row[i]) })
	}
	return out.String()
}
