package profile

import "omptel/internal/source"

// Subject is what a piece of advice or a row is about. On the page it leads to the others with that subject.
type Subject struct {
	Sites    []*source.Site
	Callers  []*source.Site // of the first site, from the inside out
	Variable string
	Range    string // a path
}

// Subject is the gap's two sites.
func (g *Gap) Subject() Subject { return Subject{Sites: []*source.Site{g.After.At, g.Before.At}} }

// Subject is the site itself.
func (s *Site) Subject() Subject { return Subject{Sites: []*source.Site{s.At}} }

// Subject is the site with its callers.
func (c *Caller) Subject() Subject {
	s := Subject{Sites: []*source.Site{c.At}}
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
