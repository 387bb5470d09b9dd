package match

import (
	"cmp"
	"strings"

	"omptel/internal/model"
)

// Place is a line of the source. Both runs must name a file in the same way, as relative to its checkout.
type Place struct {
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
}

// Compare orders places by file and line.
func (p Place) Compare(other Place) int {
	return cmp.Or(
		cmp.Compare(p.File, other.File),
		cmp.Compare(p.Line, other.Line),
		cmp.Compare(p.Function, other.Function),
	)
}

// Lambda is where the lambda stands that a kernel's template was given. Its Function is the one that holds it.
type Lambda struct {
	Place
	Source string `json:"source,omitempty"` // a hash of its text, if that could be read
}

// Location is where a site stands in the source. Only Own is needed, and the rest makes the pairing surer.
type Location struct {
	Own Place // of the pragma, or of the call of a memory routine
	// Source is a hash of a kernel's body, or else of the directive or the statement. It is "" if that is not known.
	Source       string
	Lambda       *Lambda
	Caller       *Place // the first frame outside the wrappers
	CallerSource string // a hash of the caller's statement
}

// Blamed is the place that a commit edits to change the site's work: the caller, else the lambda, else its own.
func (l Location) Blamed() Place {
	switch {
	case l.Caller != nil:
		return *l.Caller
	case l.Lambda != nil && l.Lambda.Line > 0:
		return l.Lambda.Place
	}
	return l.Own
}

// Body is the hash of what a site does, whoever calls it, or "".
// All the lambdas of a template share the template's text, so the lambda's own counts.
func (l Location) Body() string {
	if l.Lambda != nil {
		return l.Lambda.Source
	}
	return l.Source
}

// Site is what matching needs to know of a construct.
type Site struct {
	Location
	Kind string // the name of a model.Kind
	// Count is how often it ran. A target construct with none is a kernel that is in the program and did not run.
	Count uint64
	Work  Work
	// Scheduled says that its copies and allocations depend on the schedule, so that only its launches need agree.
	Scheduled bool
}

// Work is what a site did in all.
type Work struct {
	Kernels       uint64
	H2D, D2H, D2D Amount
	Allocs        Amount
	Memsets       uint64
}

// Amount is a number of operations, and their bytes.
type Amount struct{ Count, Bytes uint64 }

func (a Amount) plus(other Amount) Amount {
	return Amount{a.Count + other.Count, a.Bytes + other.Bytes}
}

// throughHost is the work had each copy between devices been two, as it is on the host plugin.
func (w Work) throughHost() Work {
	w.H2D = w.H2D.plus(w.D2D)
	w.D2H = w.D2H.plus(w.D2D)
	w.D2D = Amount{}
	return w
}

const figureCount = 10

// figures lists the work's numbers, to be compared one by one.
func (w Work) figures() [figureCount]uint64 {
	return [...]uint64{
		w.Kernels,
		w.H2D.Count, w.H2D.Bytes,
		w.D2H.Count, w.D2H.Bytes,
		w.D2D.Count, w.D2D.Bytes,
		w.Allocs.Count, w.Allocs.Bytes,
		w.Memsets,
	}
}

var kernelKind = model.Target.String()

// idle is true for a kernel that is in the program and did not run.
func (s *Site) idle() bool { return s.Count == 0 && s.Kind == kernelKind }

// SamePlace reports whether two sites are blamed on one function of one file, however their lambdas
// are numbered. A kernel that did not run has no caller and may lack its file, so its pragma counts too.
func SamePlace(a, b Site) bool {
	eitherIdle := a.idle() || b.idle()
	same := func(p, q Place) bool {
		fileUnknown := eitherIdle && (p.File == "" || q.File == "")
		// Outside a checkout, a name starts below the folder that all sites share, which a new site can change.
		endsAlike := strings.HasSuffix("/"+p.File, "/"+q.File) || strings.HasSuffix("/"+q.File, "/"+p.File)
		if !endsAlike && !fileUnknown {
			return false
		}
		first, _ := unnumbered(p.Function)
		second, _ := unnumbered(q.Function)
		return first == second
	}
	return same(a.Blamed(), b.Blamed()) || eitherIdle && same(a.Own, b.Own)
}
