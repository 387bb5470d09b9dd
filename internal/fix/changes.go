package fix

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/source/outline"
	"omptel/internal/source/syntax"
)

// rendered is a file with its edits.
type rendered struct {
	file    *outline.File
	text    string
	origins []int // by its lines: the line of the user's file, or 0 for one that is new
}

// change replaces some bytes of a file.
type change struct {
	start, stop int
	text        string
	order       int // among those at one offset
}

// insert puts a statement's new lines into the text, with braces where it has been a body on its own.
func (r *renderer) insert(s *statement, lines *surroundings) {
	before, after := slices.Concat(lines.before, lines.opens), slices.Concat(lines.closes, lines.after)
	depth, outer := len(s.Path()), r.indentOf(s.Parent)
	start, opening := s.Start, ""
	switch {
	case !s.IsSoleBody():
	case r.file.IsFortran():
		start, opening = s.Parent.HeadStop, r.cased(" then")
		after = append(after, outer+r.cased("end if"))
	case len(lines.before)+len(lines.after) == 0:
	case r.beginsLine(s):
		before, after = append([]string{outer + "{"}, before...), append(after, outer+"}")
	default:
		opening, after = " {", append(after, outer+"}")
	}
	if r.beginsLine(s) && opening == "" {
		start = r.file.LineStart(s.First)
		r.changes = append(r.changes, change{start, start, r.join(before), depth})
	} else if len(before) > 0 || opening != "" {
		own := choose(s.Kind == outline.End, outer, r.indentOf(s))
		start = len(strings.TrimRight(r.file.Text[:start], choose(r.file.IsFortran(), "; \t", " \t")))
		r.changes = append(r.changes, change{start, s.Start, opening + r.newline + r.join(before) + own, depth})
	}
	if len(after) == 0 {
		return
	}
	stop := r.file.LineStart(s.Last + 1)
	rest := strings.TrimSpace(r.file.Text[min(s.Stop, stop):stop])
	isComment := strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") && strings.HasSuffix(rest, "*/")
	if r.file.IsFortran() {
		rest = strings.TrimLeft(rest, "; \t")
		isComment = strings.HasPrefix(rest, "!") || r.file.Language == syntax.FixedForm
	}
	if rest == "" || isComment {
		r.changes = append(r.changes, change{stop, stop, r.join(after), -depth})
	} else { // more code follows on its line
		next := s.Stop + strings.Index(r.file.Text[s.Stop:], rest)
		r.changes = append(r.changes, change{s.Stop, s.Stop, r.newline + r.join(after), -depth})
		r.changes = append(r.changes, change{s.Stop, next, choose(strings.HasPrefix(rest, "}"), outer, r.indentOf(s)), 0})
	}
}

func (r *renderer) apply() *rendered {
	slices.SortStableFunc(r.changes, func(a, b change) int { return cmp.Or(a.start-b.start, a.order-b.order) })
	out := &rendered{file: r.file, origins: []int{0, 0}}
	var text strings.Builder
	write := func(piece string, origin int) {
		for line := range strings.Lines(piece) {
			if origin > 0 && strings.TrimSpace(line) != "" {
				out.origins[len(out.origins)-1] = origin
			}
			if strings.HasSuffix(line, "\n") {
				out.origins = append(out.origins, 0)
				origin += min(origin, 1)
			}
			text.WriteString(line)
		}
	}
	done := 0
	for _, c := range append(r.changes, change{start: len(r.file.Text)}) {
		write(r.file.Text[done:max(done, c.start)], r.file.LineOf(done))
		write(c.text, 0)
		done = max(done, c.start, c.stop)
	}
	out.text = text.String()
	return out
}
