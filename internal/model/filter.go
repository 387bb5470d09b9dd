package model

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/source"
)

// Filter selects spans by time and site. The zero value selects all.
type Filter struct {
	From, To int64    // in the journal's time; To is 0 for no end
	Sites    []string // patterns for MatchSite
}

// Everything reports whether the filter selects all spans.
func (f *Filter) Everything() bool { return f.From <= 0 && f.To == 0 && len(f.Sites) == 0 }

// Match selects a span by when it began, and an operation with its region.
// The host's constructs are selected by time alone, since they hold regions.
func (f *Filter) Match(s *Span) bool {
	switch {
	case f.Everything(), s.Kind.IsMarker():
		return true
	case s.Kind.IsHost():
		return s.End >= f.From && (f.To == 0 || s.Start < f.To)
	case s.Region != nil:
		return f.MatchAt(s.Region.Start, s.Site())
	}
	return f.MatchAt(s.Start, s.Site())
}

// MatchAt reports whether the filter selects what began at a time and a site.
func (f *Filter) MatchAt(start int64, site *source.Site) bool {
	return start >= f.From && (f.To == 0 || start < f.To) &&
		(len(f.Sites) == 0 || slices.ContainsFunc(f.Sites, func(pattern string) bool {
			return MatchSite(pattern, site.Path(), site.Function, site.Line)
		}))
}

// MatchSite reports whether a pattern names a site. A pattern is FILE,
// FILE:LINE, FILE:FUNCTION or FUNCTION, with shell wildcards. FILE may be any
// trailing part of the path.
func MatchSite(pattern, file, function string, line int) bool {
	glob := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return name != "" && (matched || pattern == name)
	}
	inFile := func(pattern string) bool {
		for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
			if glob(pattern, rest) {
				return true
			}
		}
		return false
	}
	if glob(pattern, function) || inFile(pattern) {
		return true
	}
	filePart, rest, ok := strings.Cut(pattern, ":")
	return ok && inFile(filePart) && (rest == strconv.Itoa(line) || glob(rest, function))
}
