package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"omptel/internal/source"
)

// Place is a line of the source, named alike in every checkout.
type Place struct {
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
}

// Lambda is where the lambda stands that a kernel's template was given. Its Function is the one that holds it.
type Lambda struct {
	Place
	Source string `json:"source,omitempty"` // a hash of its text, if that could be read
}

// Site is a construct, as one lambda and one caller use it.
type Site struct {
	// These three are of the pragma, or of the call of a memory routine.
	File     string  `json:"file"`
	Function string  `json:"function"`
	Line     int     `json:"line"`
	Kind     string  `json:"kind"`
	Lambda   *Lambda `json:"lambda,omitempty"`
	Caller   *Place  `json:"caller,omitempty"` // the first frame outside the wrappers
	Count    uint64  `json:"count"`
	// Scheduled says that its copies and allocations depend on the schedule. Work leaves them out.
	Scheduled bool    `json:"depends_on_schedule,omitempty"`
	Work      Counts  `json:"work"`
	Times     []int64 `json:"times_ns,omitempty"` // in each repetition

	Seen      Counts              `json:"-"` // all that it did, the most in any repetition
	SeenSizes map[Metric][]uint64 `json:"-"`
}

// Own is the place of the pragma, or of the call of a memory routine.
func (s *Site) Own() Place { return Place{s.File, s.Function, s.Line} }

// Blamed is the place that a commit edits to change the site's work: the caller, else the lambda, else its own.
func (s *Site) Blamed() Place {
	switch {
	case s.Caller != nil:
		return *s.Caller
	case s.Lambda != nil && s.Lambda.Line > 0:
		return s.Lambda.Place
	}
	return s.Own()
}

// Label is the function and the line that are blamed.
func (s *Site) Label() string {
	p := s.Blamed()
	place := p.File
	if p.Line > 0 && p.File != "" {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	} else if p.Line > 0 {
		place = fmt.Sprintf("line %d", p.Line)
	}
	return cmp.Or(strings.TrimSpace(source.ShortName(p.Function)+" "+place), "an unknown site")
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
}

// CompareSites is the order of the file.
func CompareSites(a, b *Site) int {
	return cmp.Or(comparePlaces(a.Blamed(), b.Blamed()), comparePlaces(a.Own(), b.Own()), cmp.Compare(a.Kind, b.Kind))
}

func (s *Site) markScheduled() {
	s.Scheduled = true
	maps.DeleteFunc(s.Work, func(m Metric, _ uint64) bool { return m != Kernels })
}
