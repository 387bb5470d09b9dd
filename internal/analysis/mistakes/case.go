package mistakes

import (
	"slices"

	"omptel/internal/analysis/findings"
	"omptel/internal/source"
)

// Finding is the mistakes of one kind at one site.
type Finding struct {
	findings.Finding
	Cases []Case // one for each form and variable
}

// Form is a way to go wrong. The kind ignored_map has two.
type Form uint8

// The forms.
const (
	IgnoredTo   Form = iota // a map with to copied nothing, though the device's data was old or unset
	IgnoredFrom             // a map with from copied nothing, and no later copy fetched the result
	Stale                   // a kernel was given data that the host had changed
	Lost                    // a copy from the device overwrote what the host had changed
)

// Case is what went wrong with one variable. Package profile/remedy has its words.
type Case struct {
	Form    Form
	Site    *source.Site
	Name    string       // the best text for a clause; "" if none is known
	NamedAt *source.Site // where it is written so
	Device  int32

	// These are of the mapping that the variable lies in.
	MappingName string
	MappedAt    *source.Site // nil for a global, or if that was not seen
	Global      bool
	LastCopyAt  *source.Site

	First, Last uint64 // the offsets in the mapping between which the bytes differ
	Unfilled    bool   // the device's memory had never been filled
	Unsure      bool   // the device's memory could not be read
	// IsPart says that copying the whole variable to the device could undo what a kernel has written elsewhere in it.
	IsPart bool
}

func (x *mistake) asCase() Case {
	const slack = 16 // of a number that has changed, some bytes may not have
	m := &x.mapping
	name, namedAt := x.name()
	return Case{
		Form: x.form, Site: x.site, Name: name, NamedAt: namedAt, Device: m.device,
		MappingName: m.name, MappedAt: m.made, Global: m.global, LastCopyAt: m.lastCopy,
		First: x.first - m.start, Last: x.last - m.start, Unfilled: x.unfilled, Unsure: x.unsure,
		IsPart: m.given && (x.first-m.start > slack || m.start+m.bytes-x.last > slack),
	}
}

// Variables lists the cases' variables, each once.
func Variables(cases []Case) (names []string) {
	for _, c := range cases {
		for _, name := range source.Variables(c.Name) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
