package emitter

import (
	"cmp"
	"fmt"
	"strconv"

	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Jaeger's column of names is narrow, and a long program's name before each leaves a few letters. So a
// name begins with what tells its row from its neighbours: a line's number, an array, or a rank.

// atLine puts the number of a site's line, if that is known, before a name.
func atLine(site *source.Site, name string) string {
	line := cmp.Or(site.Line, site.NearLine)
	if site.Lambda != nil {
		line = site.Lambda.Line
	}
	if line == 0 {
		return name
	}
	return "L" + strconv.Itoa(line) + " " + name
}

// nameOf is the name of an event's span.
func nameOf(s *model.Span) string {
	const longest = 40
	name := s.Name()
	switch {
	case s.Kind == model.NamedRange || s.Kind == model.Device || s.Kind == model.Load || s.Has(model.PartOfLoad):
		return name
	case s.Region == nil:
		if s.Variable != "" {
			name += " of " + text.Shorten(model.WholeVariable(s.Variable), longest)
		}
		return atLine(s.Site(), name)
	case s.Variable != "":
		return text.Shorten(model.WholeVariable(s.Variable), longest) + " " + name
	}
	return name
}

// ofRank puts a process's rank, if it has one, before the name of one of its traces.
func ofRank(p *model.Process, name string) string {
	if p.Rank == model.NoRank {
		return name
	}
	return fmt.Sprintf("rank %d %s", p.Rank, name)
}

// shortLabel is a site's file and line, or where the file is not known, its brief label.
func shortLabel(site *source.Site) string {
	if site.File == "" {
		return site.Brief()
	}
	return site.Where()
}
