package table

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"omptel/internal/model"
	"omptel/internal/profile"
)

// column is a field of a struct, or of a struct within that.
type column struct {
	name     string
	index    []int
	optional bool // its zero stands for no value
}

// columnsOf names each field as Parquet or JSON does. Those of an inner struct have its name before their own.
func columnsOf(t reflect.Type, prefix string, index []int) (columns []column) {
	for field := range t.Fields() {
		tag := strings.Split(cmp.Or(field.Tag.Get("parquet"), field.Tag.Get("json")), ",")
		if !field.IsExported() || tag[0] == "-" {
			continue
		}
		inner, at := field.Type, slices.Concat(index, field.Index)
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case inner.Kind() != reflect.Struct:
			columns = append(columns, column{prefix + tag[0], at, slices.Contains(tag, "optional")})
		case field.Anonymous:
			columns = append(columns, columnsOf(inner, prefix, at)...)
		default:
			columns = append(columns, columnsOf(inner, prefix+tag[0]+"_", at)...)
		}
	}
	return columns
}

func (c column) cell(record reflect.Value) string {
	field, err := record.FieldByIndexErr(c.index)
	if err != nil || field.IsZero() && (c.optional || field.Kind() == reflect.Pointer) {
		return ""
	}
	switch value := reflect.Indirect(field).Interface().(type) {
	case string:
		return asText(value)
	case []string:
		return asText(strings.Join(value, " | "))
	case []profile.Source:
		var frames []string
		for _, frame := range value {
			frames = append(frames, frame.At.Label())
		}
		return asText(strings.Join(frames, " < "))
	case []*profile.GapMPI:
		var parts []string
		for _, part := range value {
			parts = append(parts, fmt.Sprintf("%s %s: %d", part.Name, part.At.Label(), part.Time))
		}
		return asText(strings.Join(parts, " | "))
	case []int:
		return strings.Trim(fmt.Sprint(value), "[]")
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// A spreadsheet may also begin a cell after a semicolon, a tab or a line's end, and may drop a quote or a space there.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])`)

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(name string) string { return formulaStart.ReplaceAllString(name, "$1'$2") }

// csvWriter writes structs of one type, after a line with the names of their fields.
type csvWriter struct {
	out     *csv.Writer
	columns []column
	cells   []string
}

func newCSVWriter[T any](out io.Writer) *csvWriter {
	w := &csvWriter{out: csv.NewWriter(out), columns: columnsOf(reflect.TypeFor[T](), "", nil)}
	for _, c := range w.columns {
		w.cells = append(w.cells, c.name)
	}
	_ = w.out.Write(w.cells) // Close returns any error
	return w
}

func (w *csvWriter) write(pointer any) {
	record := reflect.ValueOf(pointer).Elem()
	for i, c := range w.columns {
		w.cells[i] = c.cell(record)
	}
	_ = w.out.Write(w.cells)
}

// Close ends the file.
func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}

// WriteCSV writes the top entries of one of a profile's lists, or with 0 all.
func WriteCSV[T any](out io.Writer, list []*T, top int) error {
	w := newCSVWriter[T](out)
	for _, entry := range profile.Top(list, top) {
		w.write(entry)
	}
	return w.Close()
}

// CSV writes the spans of any number of processes.
type CSV struct {
	*csvWriter
	rows rows
}

// NewCSV returns a writer whose times count from origin.
func NewCSV(out io.Writer, origin time.Time) *CSV {
	return &CSV{newCSVWriter[row](out), rows{origin: origin}}
}

// Process returns the sink for a process's spans.
func (w *CSV) Process(p *model.Process) model.Sink {
	w.rows.begin(p)
	var r row
	return func(s *model.Span) {
		w.rows.fill(&r, s)
		w.write(&r)
	}
}

// End has nothing to add to a process's rows.
func (w *CSV) End(*model.Result, *model.Scope) {}
