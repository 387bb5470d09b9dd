package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/source"
	"omptel/internal/text"
)

// cause is the findings that one edit mends, as people are shown them.
type cause struct {
	leaders []*Finding // of one kind, whose remedy it is
	others  []*Finding // which go away with those
}

// groupByCause also gives each finding its remedy. The findings are in their order.
func (r *Report) groupByCause(adviser *findings.Adviser) {
	byNest, repeatedAt := map[string]*cause{}, map[source.Frame]*cause{}
	for _, f := range r.Findings {
		if f.found.Kind != findings.RepeatedAlloc || f.Minor {
			continue
		}
		c := byNest[f.loop.Nest]
		if c == nil || f.loop.Nest == "" {
			c = new(cause)
			byNest[f.loop.Nest], r.causes = c, append(r.causes, c)
		}
		c.leaders, repeatedAt[f.site.Identity()] = append(c.leaders, f), c
	}
	for _, c := range r.causes {
		var all []*findings.Finding
		for _, f := range c.leaders {
			all = append(all, &f.found)
		}
		remedy := adviser.Remedy(all...)
		for _, f := range c.leaders {
			f.Remedy = remedy
		}
	}
	mapperAt := map[source.Frame]*cause{}
	for _, f := range r.Findings {
		if f.found.Kind == findings.SlowMapper {
			c := &cause{leaders: []*Finding{f}}
			mapperAt[f.site.Identity()], r.causes = c, append(r.causes, c)
		}
	}
	bySubject := map[string]*cause{}
	for _, f := range r.Findings {
		if f.Remedy == "" {
			f.Remedy = adviser.Remedy(&f.found)
		}
		switch kind := f.found.Kind; {
		case f.Minor, kind == findings.RepeatedAlloc, kind == findings.SlowMapper:
		case kind == findings.SmallTransfers && mapperAt[f.site.Identity()] != nil: // the mapper makes those copies
			c := mapperAt[f.site.Identity()]
			c.others, f.Remedy = append(c.others, f), adviser.Remedy(&c.leaders[0].found)
		default:
			r.place(f, repeatedAt, bySubject)
		}
	}
	slices.SortStableFunc(r.causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(b.leaders[0].urgency(), a.leaders[0].urgency()), cmp.Compare(b.weight(), a.weight()))
	})
}

// place gives a finding its cause. The copies of a repeated mapping join that mapping's,
// and other findings share one if they concern the same data at one site.
func (r *Report) place(f *Finding, repeatedAt map[source.Frame]*cause, bySubject map[string]*cause) {
	subject := ""
	switch kind := f.found.Kind; kind {
	case findings.DuplicateTransfer, findings.RoundTrip, findings.SmallTransfers:
		if at := f.found.MappedAt; at != nil && repeatedAt[at.Identity()].covers(f) {
			repeatedAt[at.Identity()].others = append(repeatedAt[at.Identity()].others, f)
			return
		}
		fallthrough
	case findings.UnusedAlloc, findings.UnusedTransfer:
		subject = fmt.Sprint(f.site.Identity(), f.Variables)
	default:
	}
	if c := bySubject[subject]; c != nil && subject != "" {
		c.others = append(c.others, f)
		return
	}
	bySubject[subject] = &cause{leaders: []*Finding{f}}
	r.causes = append(r.causes, bySubject[subject])
}

// covers reports whether all of a finding's variables are among those that the cause keeps mapped.
func (c *cause) covers(f *Finding) bool {
	return c != nil && !slices.ContainsFunc(f.Variables, func(name string) bool {
		return !slices.ContainsFunc(c.leaders, func(leader *Finding) bool { return slices.Contains(leader.Variables, name) })
	})
}

// weight is the time at stake. The others mostly count the leaders' copies again, so they
// are added only where one side is an unused allocation and the other its copies.
func (c *cause) weight() (total int64) {
	for _, f := range c.leaders {
		total += f.weight()
	}
	for _, f := range c.others {
		if lead := c.leaders[0].found.Kind; lead != findings.RepeatedAlloc && (lead == findings.UnusedAlloc || f.found.Kind == findings.UnusedAlloc) {
			total += f.weight()
		}
	}
	return total
}

func (r *Report) causeAdvice(c *cause) Advice {
	first := c.leaders[0]
	if first.subject != "" {
		return Advice{first.Kind + ": " + first.subject, first.Remedy}
	}
	var count, bytes uint64
	for _, f := range c.leaders {
		count, bytes = count+f.Count, bytes+f.Bytes
	}
	line := first.Kind + " at " + first.site.Brief()
	if n := len(c.leaders) - 1; n > 0 {
		line += " and " + text.Plural(n, "more site")
	}
	line += ": " + text.Plural(count, "time")
	switch saving := text.Duration(c.weight()); {
	case !first.found.Kind.HasSaving() && r.Check != nil:
	case first.found.Kind == findings.SingleTeam && first.found.Estimated:
		line += fmt.Sprintf(", %s of waiting, %s", saving, r.shareOfRun(first.Time))
	case !first.found.Kind.HasSaving():
		line += fmt.Sprintf(", %s, %s", saving, r.shareOfRun(first.Time))
	case c.weight() == 0:
		line += ", " + text.Bytes(bytes)
	case c.isEstimated():
		line += ", " + text.Bytes(bytes) + ", an estimated " + saving + " to save"
	default:
		line += ", " + text.Bytes(bytes) + ", " + saving + " to save"
	}
	var kinds []string
	for _, f := range c.others {
		if !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	if len(kinds) > 0 {
		line += " (also shows as " + strings.Join(kinds, " and ") + ")"
	}
	return Advice{line, first.Remedy}
}

func (c *cause) isEstimated() bool {
	return slices.ContainsFunc(c.leaders, func(f *Finding) bool { return f.Estimated })
}
