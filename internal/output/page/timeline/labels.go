package timeline

import (
	"cmp"

	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

const (
	maxLabels   = 64000 // in all timelines
	longestName = 120
)

// label is what many spans have in common.
type label struct {
	Name       string `json:"name"`
	Class      string `json:"class"` // what it is coloured by
	Site       string `json:"site,omitempty"`
	Where      string `json:"where,omitempty"` // the site, for people
	Variable   string `json:"variable,omitempty"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Failed     bool   `json:"failed,omitempty"`
	Launch     bool   `json:"launch,omitempty"`
	Sign       int64  `json:"sign,omitempty"` // 1 if its bytes are allocated, -1 if they are freed
}

type labelKey struct {
	site             *source.Site
	variable, name   string // name is a range's
	kind             model.Kind
	direction        model.Direction
	flags            model.Flags
	inRegion, launch bool
}

// labels numbers a process's labels and the paths of its ranges. Number 0 is none, in both.
type labels struct {
	list  []label
	keys  numbering[labelKey]
	paths numbering[string]
	most  int
}

// newLabels is for one of share timelines on a page.
func newLabels(share int) labels {
	l := labels{list: []label{{Class: "other"}}, most: maxLabels / share}
	l.keys.number(labelKey{kind: model.Control}) // no span that is drawn has this key
	l.paths.number("")
	return l
}

// of returns the label of a span, or of its launch. When labels run short, variables and
// the names of ranges are left out first, so that half of the labels remain for sites.
func (l *labels) of(s *model.Span, launch bool) int32 {
	key := labelKey{
		site: s.Site(), variable: model.WholeVariable(s.Variable), kind: s.Kind, direction: s.Direction,
		flags:    s.Flags & (model.Unfinished | model.Failed | model.Pinned | model.PartOfLoad),
		inRegion: s.Region != nil, launch: launch,
	}
	if s.Kind == model.NamedRange {
		key.site = nil
		key.name = s.Range.Name
	}
	if l.keys.full(key, l.most/2) {
		key.variable, key.name = "", ""
	}
	if l.keys.full(key, l.most) {
		key.site = nil
	}
	number := l.keys.number(key)
	if int(number) == len(l.list) {
		l.list = append(l.list, key.label(s))
	}
	return number
}

func (k labelKey) label(s *model.Span) label {
	l := label{
		Name: cmp.Or(k.name, k.kind.String()), Class: cmp.Or(k.direction.String(), k.kind.String()),
		Variable:   k.variable,
		Unfinished: s.Has(model.Unfinished), Failed: s.Has(model.Failed), Launch: k.launch,
	}
	if k.site != nil {
		l.Name = s.Name()
		l.Site = SiteID(k.site)
		l.Where = text.Shorten(k.site.Name(), longestName) + " " + k.site.Where()
		if k.launch {
			l.Name = s.LaunchName()
		}
	}
	l.Name = text.Shorten(l.Name, longestName)
	switch {
	case k.kind.IsRegion():
		l.Class = "region"
	case k.kind == model.Alloc:
		l.Sign = 1
	case k.kind == model.Free:
		l.Sign = -1
	}
	return l
}

// scope returns the number of a range's path. When there are too many, an outer range stands for it.
func (l *labels) scope(in *model.Range) int32 {
	for ; in != nil; in = in.Parent {
		if !l.paths.full(in.Path, l.most/2) {
			return l.paths.number(in.Path)
		}
	}
	return 0
}
