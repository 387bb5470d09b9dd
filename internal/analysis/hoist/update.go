package hoist

import (
	"slices"

	"omptel/internal/source"
	"omptel/internal/source/outline"
)

// Holds reports whether one of a stack's frames lies within the loop, whose source must be known.
func (l Loop) Holds(stack []*source.Site) bool {
	return slices.ContainsFunc(stack, func(site *source.Site) bool {
		line := site.Line + site.NearLine
		return l.statement.First <= line && line <= l.statement.Last && site.Path() == l.Site.Path()
	})
}

// Update returns the line after which a host's write needs an update, or before which its read does. That is in the
// function where its stack parts from the kernel's, and outside the host's own loops there. depth counts the calls
// that the two share. The host's stack must not be empty.
func Update(host, kernel []*source.Site, isWrite bool) (at *source.Site, depth int) {
	h, k := len(host)-1, len(kernel)-1
	for h > 0 && k > 0 && host[h].Line == kernel[k].Line && host[h].Path() == kernel[k].Path() {
		h--
		k--
	}
	at = new(*host[h])
	at.Line, at.NearLine = at.Line+at.NearLine, 0
	depth = len(host) - 1 - h
	s := innermostAt(open(at, withAddress(host, h)), at.Line)
	if s == nil {
		return at, depth
	}
	for _, outer := range s.Path() {
		holdsKernel := k >= 0 && Loop{Site: at, statement: outer}.Holds(kernel[k:k+1])
		if !holdsKernel && (outer.Kind == outline.Loop || outer.Kind == outline.Directive) {
			s = outer
			break
		}
	}
	at.Line = s.First
	if isWrite {
		at.Line = s.Last
	}
	return at, depth
}

// withAddress returns the frame that stands for a stack's frame: itself, or the one that was inlined in it.
func withAddress(stack []*source.Site, i int) *source.Site {
	for i > 0 && stack[i].Built == 0 {
		i--
	}
	return stack[i]
}

func innermostAt(f *outline.File, line int) *outline.Statement {
	if f == nil || len(f.At(line)) == 0 {
		return nil
	}
	return f.At(line)[len(f.At(line))-1]
}
