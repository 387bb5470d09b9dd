package fix

import (
	"path/filepath"
	"slices"
	"strings"

	"omptel/internal/source/outline"
	"omptel/internal/source/syntax"
)

// style is how a file is written, so that new lines look like its own.
type style struct {
	file    *outline.File
	newline string
	unit    string // of indentation
	isFlush bool   // its directives begin in the first column
	isUpper bool   // and are in capitals
	width   int
}

func styleOf(f *outline.File) style {
	s := style{file: f, newline: "\n", width: 120}
	if strings.HasSuffix(f.Text[:f.LineStart(2)], "\r\n") {
		s.newline = "\r\n"
	}
	flush := 0
	f.Top.Each(func(x *statement) {
		if x.Kind == outline.Directive && x.Routine() != nil {
			flush += choose(s.leading(x.First) == "", 1, -1)
			s.isUpper = strings.Contains(f.Text[f.LineStart(x.First):x.Start], "$OMP")
		} else if x.Kind == outline.Simple && s.unit == "" && x.Routine() != nil {
			s.unit = strings.TrimPrefix(s.leading(x.First), s.leading(x.Parent.First))
		}
	})
	s.isFlush = flush > 0 || flush == 0 && !f.IsFortran()
	if s.unit == "" {
		s.unit = "  "
	}
	if f.Language == syntax.FixedForm {
		s.isFlush, s.width = true, 72
	}
	return s
}

// leading is the blanks with which a line begins.
func (s *style) leading(line int) string {
	text := s.file.Text[s.file.LineStart(max(line, 1)):]
	return text[:len(text)-len(strings.TrimLeft(text, " \t"))]
}

func (s *style) beginsLine(x *statement) bool {
	isOwnLine := x.Kind == outline.Directive || x.Kind == outline.Preprocessor
	return isOwnLine || x.Start == s.file.LineStart(x.First)+len(s.leading(x.First))
}

// indentOf is that of the code at a statement, as it would be on a line of its own.
func (s *style) indentOf(x *statement) string {
	isPragma := x.Kind == outline.Directive || x.Kind == outline.OtherPragma || x.Kind == outline.Preprocessor
	switch {
	case x.Parent == nil:
		return ""
	case isPragma && len(x.Body) > 0:
		return s.indentOf(x.Body[0])
	case !s.beginsLine(x) && x.Index > 0 && x.Kind != outline.End && x.Parent.Body[x.Index-1].Kind == outline.Simple:
		return s.indentOf(x.Parent.Body[x.Index-1])
	case x.Kind == outline.Block && x.IsSoleBody() && !s.beginsLine(x):
		return s.indentOf(x.Parent)
	case isPragma || x.Kind == outline.End || x.Kind == outline.Label || !s.beginsLine(x):
		return s.indentOf(x.Parent) + s.unit
	}
	return s.leading(x.First)
}

func (s *style) cased(keywords string) string {
	if s.isUpper {
		return strings.ToUpper(keywords)
	}
	return keywords
}

func (s *style) join(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, s.newline) + s.newline
}

// clause returns a piece for each item.
func (s *style) clause(opening string, items []string) (pieces []string) {
	for i, item := range items {
		if i == 0 {
			item = s.cased(opening) + item
		}
		pieces = append(pieces, item+choose(i == len(items)-1, ")", ","))
	}
	return pieces
}

// directive returns its lines.
func (s *style) directive(indent, name string, pieces []string) []string {
	if s.isFlush {
		indent = ""
	}
	head := indent + "#pragma omp " + name
	if s.file.IsFortran() {
		head = indent + s.cased("!$omp "+name)
	}
	return strings.Split(head+s.continued(len(head), indent, pieces), s.newline)
}

// continued goes on with a directive from a column, on further lines where it grows too long.
func (s *style) continued(column int, indent string, pieces []string) string {
	ending, beginning := ` \`, indent+"   "
	switch s.file.Language {
	case syntax.FreeForm:
		ending, beginning = " &", indent+s.cased("!$omp&")
	case syntax.FixedForm:
		ending, beginning = "", s.cased("!$omp&")
	}
	var out strings.Builder
	for _, piece := range pieces {
		if column+1+len(piece)+len(ending) > s.width {
			out.WriteString(ending + s.newline + beginning)
			column = len(beginning)
		}
		out.WriteString(" " + piece)
		column += 1 + len(piece)
	}
	return out.String()
}

// append adds clauses at the end of a directive that is there.
func (r *renderer) append(directive *statement, at int, pieces []string) {
	column := at - r.file.LineStart(r.file.LineOf(at))
	r.changes = append(r.changes, change{at, at, r.continued(column, r.leading(directive.First), pieces), 0})
}

// pointer declares one that has a base's value.
func (s *style) pointer(name, base string) string {
	if s.file.IsFortran() {
		return s.cased("associate") + " (" + name + " => " + base + ")"
	} else if filepath.Ext(s.file.Path) == ".c" {
		return "__typeof__(&(" + base + ")[0]) " + name + " = " + base + ";"
	}
	return "auto *" + name + " = " + base + ";"
}

// endings closes what Fortran's pointers have opened.
func (s *style) endings(pointers []string, indent string) []string {
	return slices.Repeat([]string{indent + s.cased("end associate")}, len(pointers))
}
