package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Subject is what a piece of advice or a row is about. On the page it leads to the others with that subject.
type Subject struct {
	Sites    []*source.Site
	Callers  []*source.Site // of the first site, from the inside out
	Variable string
	Range    string // a path
}

func (g *Gap) subject() Subject { return Subject{Sites: []*source.Site{g.After.site, g.Before.site}} }

func (s *Site) subject() Subject { return Subject{Sites: []*source.Site{s.site}} }

func (c *Caller) subject() Subject {
	s := Subject{Sites: []*source.Site{c.site}}
	for _, frame := range c.Stack[min(1, len(c.Stack)):] {
		s.Callers = append(s.Callers, frame.site)
	}
	return s
}

// Stacks has each site by its time, and then each with its callers, from the inside out.
func (r *Report) Stacks() (stacks [][]*source.Site) {
	for _, s := range r.Sites {
		stacks = append(stacks, []*source.Site{s.site})
	}
	for _, c := range r.Callers {
		s := c.subject()
		stacks = append(stacks, append(s.Sites, s.Callers...))
	}
	return stacks
}

// Share is a part of the run's time: that of a site, of a gap, or before or after all offloading.
type Share struct {
	Subject
	What string // the site's kind, or "gap", "start-up" or "exit"
	Time Cell
	// Percent is of the run. It is "" where regions overlap, so that the parts are more than the whole.
	Percent string
}

// Shares returns the largest parts of the run's time, and a sentence on the smaller ones.
func (r *Report) Shares(most int) (shares []Share, more string) {
	if r.matchesNothing() {
		return nil, ""
	}
	for _, s := range r.Sites {
		shares = append(shares, Share{Subject: s.subject(), What: s.Kind, Time: bound(s.Time, s.LowerBound)})
	}
	for _, g := range r.Gaps {
		shares = append(shares, Share{Subject: g.subject(), What: "gap", Time: atMost(g.Time, g.UpperBound)})
	}
	startUp, exit := r.edges()
	shares = append(shares, Share{What: "start-up", Time: duration(startUp)}, Share{What: "exit", Time: duration(exit)})
	shares = slices.DeleteFunc(shares, func(s Share) bool { return s.Time.Value == 0 })
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Time.Value, a.Time.Value) })
	var sum int64
	for _, s := range shares {
		sum += int64(s.Time.Value)
	}
	if run := r.runTime(); sum <= run+run/100 {
		for i, s := range shares {
			if shares[i].Percent = percent(int64(s.Time.Value), run); shares[i].Percent == "0%" {
				shares[i].Percent = "<1%"
			}
		}
	}
	if len(r.Processes) > 1 {
		more = fmt.Sprintf("Summed over %d processes. ", len(r.Processes))
	}
	largest := firstRows(shares, most)
	for _, s := range largest {
		sum -= int64(s.Time.Value)
	}
	if n := len(shares) - len(largest); n > 0 {
		more += fmt.Sprintf("And %s in %s.", text.Duration(sum), text.Plural(n, "smaller part"))
	}
	return largest, strings.TrimSpace(more)
}
