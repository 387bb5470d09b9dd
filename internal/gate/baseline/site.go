package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"omptel/internal/match"
	"omptel/internal/source"
)

// Place is a line of the source, named alike in every checkout.
type Place = match.Place

// Lambda is where the lambda stands that a kernel's template was given.
type Lambda = match.Lambda

// Site is a construct, as one lambda and one caller use it.
type Site struct {
	// These three are of the pragma, or of the call of a memory routine.
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	Kind     string `json:"kind"`
	// Source is a hash of a kernel's body, or else of the directive or the statement, if that could be read.
	Source string `json:"source,omitempty"`
	// Placement is a hash of the clauses that can keep a kernel on the host, if it has any.
	Placement    string  `json:"placement,omitempty"`
	Lambda       *Lambda `json:"lambda,omitempty"`
	Caller       *Place  `json:"caller,omitempty"`        // the first frame outside the wrappers
	CallerSource string  `json:"caller_source,omitempty"` // a hash of the caller's statement
	Library      string  `json:"library,omitempty"`       // that holds its kernel, if the executable does not
	Count        uint64  `json:"count"`
	// SingleTeam is how many of its launches asked for one team.
	SingleTeam uint64 `json:"single_team,omitempty"`
	// Scheduled says that its copies and allocations depend on the schedule. Work leaves them out.
	Scheduled bool   `json:"depends_on_schedule,omitempty"`
	Work      Counts `json:"work"`
	// Most is what its map clauses ask for if no regions share a mapping by chance, which no schedule exceeds.
	// It is nil unless its regions may overlap others, and that is known; see demand.
	Most  Counts  `json:"most,omitzero"`
	Times []int64 `json:"times_ns,omitempty"` // in each repetition

	Seen      Counts              `json:"-"` // all that it did, the most in any repetition
	SeenSizes map[Metric][]uint64 `json:"-"`
	// MayHideSharing says that its regions may have used a mapping that another held, with nothing to show it.
	MayHideSharing bool `json:"-"`
	// Races says that the schedule may decide whether a data construct holds an array that it maps.
	Races  bool  `json:"-"`
	HasIf  bool  `json:"-"` // one of the clauses of Placement is an if
	Origin *Site `json:"-"` // the one site that this is, with less detail
}

// Own is the place of the pragma, or of the call of a memory routine.
func (s *Site) Own() Place { return Place{File: s.File, Function: s.Function, Line: s.Line} }

// Location is where the site stands in the source.
func (s *Site) Location() match.Location {
	return match.Location{
		Own:          s.Own(),
		Source:       s.Source,
		Lambda:       s.Lambda,
		Caller:       s.Caller,
		CallerSource: s.CallerSource,
	}
}

// Blamed is the place that a commit edits to change the site's work.
func (s *Site) Blamed() Place { return s.Location().Blamed() }

// Label is the function and the line that are blamed.
func (s *Site) Label() string {
	p := s.Blamed()
	place := p.File
	if p.Line > 0 && p.File != "" {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	} else if p.Line > 0 {
		place = fmt.Sprintf("line %d", p.Line)
	}
	name := source.ShortName(p.Function)
	if s.Caller == nil && p != s.Own() {
		name = (&source.Site{Lambda: &source.Frame{Function: p.Function}}).Name()
	}
	return cmp.Or(strings.TrimSpace(name+" "+place), "an unknown site")
}

// CompareSites is the order of the file.
func CompareSites(a, b *Site) int {
	if order := a.Blamed().Compare(b.Blamed()); order != 0 {
		return order
	}
	return cmp.Or(a.Own().Compare(b.Own()), cmp.Compare(a.Kind, b.Kind), a.Key().lambda.Compare(b.Key().lambda))
}

func (s *Site) markScheduled() {
	s.Scheduled = true
	maps.DeleteFunc(s.Work, func(m Metric, _ uint64) bool { return m != Kernels })
}

// combineMost takes the Most of another process, repetition or caller. It is unknown if either's is.
func (s *Site) combineMost(other Counts, combine func(a, b uint64) uint64) {
	if s.Most == nil || other == nil {
		s.Most = nil
		return
	}
	for metric, n := range other {
		s.Most[metric] = combine(s.Most[metric], n)
	}
}

func plus(a, b uint64) uint64   { return a + b }
func larger(a, b uint64) uint64 { return max(a, b) }
