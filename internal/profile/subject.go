package profile

import (
	"slices"

	"omptel/internal/source"
)

// Subject is what a piece of advice or a row is about. It leads to its spans, and to the others with that subject.
type Subject struct {
	Sites    []*source.Site
	Also     []*source.Site // whose spans belong to it too: a gap's calls of MPI, or the kernel of a mistake
	Kind     string         // of the first site's construct, where a line may have two
	Callers  []*source.Site // of the first site, from the inside out
	Variable string         // that the first site maps
	Arrays   []string       // see Array.Subject
	Range    string         // a path
	// Moments has one for each process: a gap's longest occurrence, the longest first, or a mistake's first.
	Moments []Moment
	IsGap   bool
}

// Moment is a time in one process, by its own clock.
type Moment struct {
	Process  *Process
	From, To int64
}

// Concerns reports whether a site is the subject's nth.
func (s *Subject) Concerns(n int, site *source.Site) bool {
	return s.Sites[n].Identity() == site.Identity()
}

// Has reports whether a site's spans belong to the subject.
func (s *Subject) Has(site *source.Site) bool {
	id := site.Identity()
	return slices.ContainsFunc(slices.Concat(s.Sites, s.Also), func(own *source.Site) bool { return own.Identity() == id })
}

// Subject is the gap's two sites, and the calls of MPI that take a notable part of it.
func (g *Gap) Subject() Subject {
	s := Subject{Sites: []*source.Site{g.After.At, g.Before.At}, Moments: g.moments, IsGap: true}
	for _, part := range g.MPI {
		if part.Time >= g.Time/leastMPIShare {
			s.Also = append(s.Also, part.At)
		}
	}
	return s
}

// Subject is the site itself.
func (s *Site) Subject() Subject { return Subject{Sites: []*source.Site{s.At}, Kind: s.Kind} }

// Subject has the ids that the array's spans had while it was not yet known whole.
func (a *Array) Subject() Subject {
	return Subject{Sites: []*source.Site{a.AllocatedAt.At}, Arrays: a.sum.IDs}
}

// Subject is the site with its callers.
func (c *Caller) Subject() Subject {
	s := Subject{Sites: []*source.Site{c.At}, Kind: c.Kind}
	for _, frame := range c.Stack[min(1, len(c.Stack)):] {
		s.Callers = append(s.Callers, frame.At)
	}
	return s
}

// Stacks has each site by its time, and then each with its callers, from the inside out.
func (r *Profile) Stacks() (stacks [][]*source.Site) {
	for _, s := range r.Sites {
		stacks = append(stacks, []*source.Site{s.At})
	}
	for _, c := range r.Callers {
		s := c.Subject()
		stacks = append(stacks, append(s.Sites, s.Callers...))
	}
	return stacks
}
