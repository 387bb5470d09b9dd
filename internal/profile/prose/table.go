package prose

import (
	"slices"
	"strings"

	"omptel/internal/text"
)

// Table stands between the sentences of a Text.
type Table struct {
	Columns []text.Column
	Rows    [][]Text
}

// TableOf makes a piece of a table, without its empty columns.
func TableOf(t *Table) Piece {
	for i := len(t.Columns) - 1; i >= 0; i-- {
		if slices.ContainsFunc(t.Rows, func(row []Text) bool { return len(row[i]) > 0 }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for n, row := range t.Rows {
			t.Rows[n] = slices.Delete(row, i, i+1)
		}
	}
	return Piece{Kind: Tabular, Table: t}
}

// Plain is the table with only the words of its cells.
func (t *Table) Plain() *text.Table {
	plain := &text.Table{Columns: t.Columns, Rows: make([][]string, len(t.Rows))}
	for n, row := range t.Rows {
		for _, cell := range row {
			plain.Rows[n] = append(plain.Rows[n], cell.String())
		}
	}
	return plain
}

// String has a line for each row, with each cell after its title, since its reader may not align columns.
func (t *Table) String() string {
	var lines []string
	for _, row := range t.Plain().Rows {
		var cells []string
		for i, cell := range row {
			if i > 0 && cell != "" {
				cells = append(cells, t.Columns[i].Title+" "+cell)
			}
		}
		lines = append(lines, text.Line("- "+row[0]+": "+strings.Join(cells, "; ")))
	}
	return strings.Join(lines, "\n")
}

// Block is a paragraph or a table.
type Block struct {
	Text  Text
	Table *Table
}

// Blocks cuts a text at its tables and its breaks.
func (t Text) Blocks() (blocks []Block) {
	isOpen := false
	for _, p := range t {
		switch {
		case p.Kind == Break:
		case p.Kind == Tabular:
			blocks = append(blocks, Block{Table: p.Table})
		case isOpen:
			blocks[len(blocks)-1].Text = append(blocks[len(blocks)-1].Text, p)
		default:
			blocks = append(blocks, Block{Text: Text{p}})
		}
		isOpen = p.Kind != Break && p.Kind != Tabular
	}
	return blocks
}
