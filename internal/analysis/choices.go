package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Choices is what a filter could select, for telling the user of one that selects nothing. The zero value is ready.
type Choices struct {
	Matched bool // the filter has selected something; the rest is then not kept up

	sites       map[*source.Site]int64 // their time
	ranges      map[*model.Range]int64
	first, last int64 // when offloading began, as a filter's times are counted
}

// Add takes any span, and whether the filter selects it.
func (c *Choices) Add(s *model.Span, filter *model.Filter, selected bool) {
	if c.Matched {
		return
	}
	switch {
	case s.Kind == model.NamedRange:
		c.Matched = selected && len(filter.Sites) == 0 && len(filter.Ranges) > 0
		addTime(&c.ranges, s.Range, s.Duration())
	case selected && (s.Counts() || s.Kind == model.MPI):
		c.Matched = true
	case s.Counts() && s.Region == nil:
		c.widen(s.Start+filter.Late, s.Start+filter.Late)
		addTime(&c.sites, s.Site(), s.Duration())
	}
}

func (c *Choices) widen(first, last int64) {
	if len(c.sites) == 0 {
		c.first = first
	}
	c.first, c.last = min(c.first, first), max(c.last, last)
}

func addTime[K comparable](times *map[K]int64, key K, time int64) {
	if *times == nil {
		*times = map[K]int64{}
	}
	(*times)[key] += time
}

// Merge adds another process's.
func (c *Choices) Merge(other *Choices) {
	c.Matched = c.Matched || other.Matched
	if len(other.sites) > 0 {
		c.widen(other.first, other.last)
	}
	for site, time := range other.sites {
		addTime(&c.sites, site, time)
	}
	for in, time := range other.ranges {
		addTime(&c.ranges, in, time)
	}
}

// NoMatch says that a scope's filter selects nothing, and what there is for each of its flags.
func (c *Choices) NoMatch(scope *model.Scope) string {
	words := []string{"Nothing matches " + scope.Flags() + "."}
	if len(c.sites) == 0 {
		return words[0] + " No offloading was seen without it either."
	}
	if scope.From > 0 || scope.To != 0 {
		words = append(words, fmt.Sprintf("The regions began between %s and %s into the run.",
			text.Duration(c.first), text.Duration(c.last)))
	}
	if len(scope.Sites) > 0 {
		if wider := c.widerPattern(scope.Sites[0]); wider != "" {
			words = append(words, "A pattern must match a whole name; try --site "+text.ShellWord(wider)+".")
		}
		words = append(words, "The sites are "+longest(c.sites, (*source.Site).Brief)+".")
	}
	if len(scope.Ranges) > 0 && len(c.ranges) == 0 {
		words = append(words, "This trace has no ranges; omptel run --ranges records those of NVTX and ROCTx.")
	} else if len(scope.Ranges) > 0 {
		path := func(r *model.Range) string { return text.Shorten(r.Path, 60) }
		words = append(words, "The ranges are "+longest(c.ranges, path)+".")
	}
	return strings.Join(words, " ")
}

// widerPattern returns *pattern* if only that matches a site, and otherwise "".
func (c *Choices) widerPattern(pattern string) string {
	matches := func(pattern string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(c.sites)), func(s *source.Site) bool {
			return model.MatchSite(pattern, s.Path(), s.Function, s.Line)
		})
	}
	if wider := "*" + pattern + "*"; !matches(pattern) && matches(wider) {
		return wider
	}
	return ""
}

// longest lists the names with the most time.
func longest[K comparable](times map[K]int64, name func(K) string) string {
	const most = 6
	byName := map[string]int64{}
	for key, time := range times {
		byName[name(key)] += time
	}
	names := slices.SortedFunc(maps.Keys(byName), func(a, b string) int {
		return cmp.Or(cmp.Compare(byName[b], byName[a]), cmp.Compare(a, b))
	})
	return text.FirstFew(names, most)
}
