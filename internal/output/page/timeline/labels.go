package timeline

import (
	"cmp"
	"strings"

	"omptel/internal/analysis/ledger"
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
	Name     string `json:"name"`
	Class    string `json:"class"` // what it is coloured by
	Site     string `json:"site,omitempty"`
	Where    string `json:"where,omitempty"` // the site, for people
	Variable string `json:"variable,omitempty"`
	// These say which rows of the page's tables it belongs to. They are left out when labels run short.
	Kind    string  `json:"kind,omitempty"`    // of its site's construct
	Callers *string `json:"callers,omitempty"` // their sites, with spaces between
	Mapping string  `json:"mapping,omitempty"` // the site that allocates it or "", a space, and the variable
	Array   string  `json:"array,omitempty"`

	Spans      int   `json:"spans,omitempty"` // how many have it, since a box may stand for many
	Unfinished bool  `json:"unfinished,omitempty"`
	Failed     bool  `json:"failed,omitempty"`
	Launch     bool  `json:"launch,omitempty"`
	Sign       int64 `json:"sign,omitempty"` // 1 if its bytes are allocated, -1 if they are freed
}

type labelKey struct {
	site             *source.Site
	variable, name   string // name is a range's
	kind             model.Kind
	direction        model.Direction
	flags            model.Flags
	inRegion, launch bool
	siteKind         model.Kind
	subjects
}

// subjects are what a label has beyond its own site.
type subjects struct {
	stack               *model.Stack
	mapping             *model.Mapping
	isUnmapped, isKnown bool
	array               string
}

// labels numbers a process's labels and the paths of its ranges. Number 0 is none, in both.
type labels struct {
	list   []label
	keys   numbering[labelKey]
	paths  numbering[string]
	inPath []int // how many spans lie directly in each
	most   int
}

// newLabels is for one of share timelines on a page.
func newLabels(share int) labels {
	l := labels{list: []label{{Class: "other"}}, most: maxLabels / share}
	l.keys.number(labelKey{kind: model.Control}) // no span that is drawn has this key
	l.paths.number("")
	return l
}

// of returns the label of a span, or of its launch. When labels run short, the subjects are left out
// first, and then variables and the names of ranges, so that a quarter of the labels remain for sites.
func (l *labels) of(s *model.Span, launch bool, array string) int32 {
	key := labelKey{
		site: s.Site(), variable: model.WholeVariable(s.Variable), kind: s.Kind, direction: s.Direction,
		flags:    s.Flags & (model.Unfinished | model.Failed | model.Pinned | model.PartOfLoad),
		inRegion: s.Region != nil, launch: launch, siteKind: s.Key.Kind,
		subjects: subjects{stack: s.CallStack(), array: array, isKnown: true},
	}
	if block, counts := ledger.MappedIn(s); block != nil {
		key.mapping = block.Mapping
	} else {
		key.isUnmapped = counts
	}
	if s.Kind == model.NamedRange {
		key.site = nil
		key.name = s.Range.Name
	}
	if l.keys.full(key, l.most/2) {
		key.subjects = subjects{}
	}
	if l.keys.full(key, l.most*3/4) {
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
		l.Kind = k.siteKind.String()
		if k.launch {
			l.Name = s.LaunchName()
		}
		if k.isKnown {
			k.describe(&l, k.site)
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

func (s subjects) describe(l *label, site *source.Site) {
	var callers []string
	for _, caller := range s.stack.CallersOf(site) {
		callers = append(callers, SiteID(caller))
	}
	l.Callers, l.Array = new(strings.Join(callers, " ")), s.array
	switch {
	case s.mapping != nil:
		l.Mapping = SiteID(s.mapping.Site) + " " + s.mapping.Label()
	case s.isUnmapped && l.Variable != "":
		l.Mapping = " " + l.Variable
	case s.isUnmapped:
		l.Mapping = l.Site + " " + (&model.Mapping{Site: site}).Label()
	}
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
