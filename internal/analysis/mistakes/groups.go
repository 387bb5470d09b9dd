package mistakes

import (
	"omptel/internal/analysis/findings"
	"omptel/internal/source"
)

// This file gathers the mistakes that the rules have confirmed into findings.

type groupKey struct {
	site *source.Site
	kind findings.Kind
}

// group is the mistakes of one kind at one site.
type group struct {
	groupKey
	count, bytes uint64
	cases        []*mistake // the first of each form and variable
}

func (d *Detector) report(x *mistake) {
	if !x.selected {
		return
	}
	key := groupKey{x.site, kindOf[x.form]}
	g := d.bySite[key]
	if g == nil {
		g = &group{groupKey: key}
		d.bySite[key] = g
		d.groups = append(d.groups, g)
	}
	g.count += x.count
	g.bytes += x.bytes
	name, _ := x.name()
	for _, old := range g.cases {
		if oldName, _ := old.name(); oldName == name && old.form == x.form {
			old.mapping.given = old.mapping.given || x.mapping.given
			old.extend(x)
			return
		}
	}
	g.cases = append(g.cases, x)
}

// extend makes the range hold that of another case, as offsets in their mappings.
func (x *mistake) extend(other *mistake) {
	shift := x.mapping.start - other.mapping.start
	x.first, x.last = min(x.first, other.first+shift), max(x.last, other.last+shift)
}

func (g *group) finding() *Finding {
	f := &Finding{Finding: findings.Finding{Kind: g.kind, Site: g.site, Count: g.count, Bytes: g.bytes}}
	for _, x := range g.cases {
		f.Cases = append(f.Cases, x.asCase())
	}
	f.Variables = Variables(f.Cases)
	return f
}
