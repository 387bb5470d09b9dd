package model

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/source"
)

// Filter selects spans by time, site and range. The zero value selects all.
// It remembers its answers, so each goroutine needs a copy that was made before the first match.
type Filter struct {
	From, To int64    // in the journal's time; To is 0 for no end
	Sites    []string // patterns for MatchSite
	Ranges   []string // patterns for a range's name or path
	Ignored  []string // patterns for MatchSite, whose findings the user has judged
	Late     int64    // how long after the run's first process this one started
	Scope    *Scope   // what the user asked for, of the whole run; may be nil

	bySite  map[*source.Site]bool
	byRange map[*Range]bool
}

// Everything reports whether the filter selects all spans.
func (f *Filter) Everything() bool {
	return f.From <= 0 && f.To == 0 && len(f.Sites)+len(f.Ranges) == 0
}

// Match selects a span by when it began, and an operation with its region.
// The host's constructs and the ranges hold regions, so no site deselects them.
func (f *Filter) Match(s *Span) bool {
	switch {
	case f.Everything(), s.Kind.IsMarker():
		return true
	case s.Kind.IsHost(), s.Kind == NamedRange:
		return s.End >= f.From && (f.To == 0 || s.Start < f.To) && f.matchRange(s.Range)
	case s.Region != nil:
		return f.MatchAt(s.RegionStart, s.Site(), s.Range)
	}
	return f.MatchAt(s.Start, s.Site(), s.Range)
}

// MatchAt reports whether the filter selects what began at a time, at a site and in a range.
func (f *Filter) MatchAt(start int64, site *source.Site, in *Range) bool {
	inTime := start >= f.From && (f.To == 0 || start < f.To)
	return inTime && f.matchRange(in) && (len(f.Sites) == 0 || f.matchSite(site))
}

// Ignores reports whether findings at any of the sites are to be left out.
func (f *Filter) Ignores(sites ...*source.Site) bool {
	return slices.ContainsFunc(sites, func(s *source.Site) bool { return s != nil && matchAny(f.Ignored, s, true) })
}

func (f *Filter) matchSite(site *source.Site) bool {
	return remember(&f.bySite, site, func() bool { return matchAny(f.Sites, site, true) })
}

func (f *Filter) matchRange(in *Range) bool { return len(f.Ranges) == 0 || f.liesInSelected(in) }

// liesInSelected reports whether a pattern names a range, or one around it.
func (f *Filter) liesInSelected(in *Range) bool {
	return in != nil && remember(&f.byRange, in, func() bool {
		names := func(pattern string) bool { return glob(pattern, in.Name) || globEnd(pattern, in.Path) }
		return slices.ContainsFunc(f.Ranges, names) || f.liesInSelected(in.Parent)
	})
}

// remember decides only once for each key.
func remember[K comparable](answers *map[K]bool, key K, decide func() bool) bool {
	answer, known := (*answers)[key]
	if !known {
		answer = decide()
		if *answers == nil {
			*answers = map[K]bool{}
		}
		(*answers)[key] = answer
	}
	return answer
}

// matchAny reports whether a pattern names a site, or with orLambda the lambda that is its kernel.
func matchAny(patterns []string, site *source.Site, orLambda bool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// A file that the compiler was given as ../src/heat.c is shown so, and that is no part of its path.
		names := func(f source.Frame) bool {
			return MatchSite(pattern, f.PathIn(site.Dir), f.Function, f.Line) ||
				MatchSite(pattern, f.File, f.Function, f.Line)
		}
		return names(site.Frame) || orLambda && site.Lambda != nil && names(*site.Lambda) ||
			site.Alias != "" && names(source.Frame{File: site.File, Line: site.Line, Function: site.Alias})
	})
}

// MatchSite reports whether a pattern names a site. A pattern is FILE,
// FILE:LINE, FILE:FUNCTION or FUNCTION, with shell wildcards. FILE may be any
// trailing part of the path, and FUNCTION may leave out the template arguments.
func MatchSite(pattern, file, function string, line int) bool {
	isFunction := func(pattern string) bool {
		return glob(pattern, function) || glob(source.Spell(file, pattern), function) ||
			glob(pattern, source.WithoutTemplateArguments(function))
	}
	if isFunction(pattern) || globEnd(pattern, file) {
		return true
	}
	filePart, rest, ok := strings.Cut(pattern, ":")
	return ok && globEnd(filePart, file) && (rest == strconv.Itoa(line) || isFunction(rest))
}

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return name != "" && (matched || pattern == name)
}

// globEnd is glob for any trailing parts of a path.
func globEnd(pattern, name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if glob(pattern, name) {
			return true
		}
	}
	return false
}
