package mistakes

import (
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Finding is the mistakes of one kind at one site.
type Finding struct {
	findings.Finding
	Cases []Case // one for each form and variable
	// Array tells apart the findings of one kind at one site. It is zero for those of the rules, which are one.
	Array arrays.Key
}

// Form is a way to go wrong. A kind may have several.
type Form uint8

// The forms.
const (
	IgnoredTo   Form = iota // a map with to copied nothing, though the device's data was old or unset
	IgnoredFrom             // a map with from copied nothing, and no later copy fetched the result
	Stale                   // a kernel was given data that the host had changed
	Lost                    // a copy from the device overwrote what the host had changed

	// The observer has seen these. model.Access says what they mean.
	StaleOnHost
	StaleOnDevice
	Dropped
	Unset
	Overwritten
	Outside
	Unmapped
	HostPointer
	DevicePointer
	Unawaited

	// Both the check and the observer can tell these.
	TooLong
	Freed
	Returned
	Absent  // a clause with present names data that is not
	Extends // a clause names data of which only a part is present
)

var kindOf = [...]findings.Kind{
	IgnoredTo: findings.IgnoredMap, IgnoredFrom: findings.IgnoredMap,
	Stale: findings.StaleDeviceData, StaleOnDevice: findings.StaleDeviceData,
	Lost: findings.LostHostWrite, Overwritten: findings.LostHostWrite,
	StaleOnHost: findings.StaleHostData, Dropped: findings.StaleHostData,
	Unset:   findings.UnsetDeviceData,
	Outside: findings.OutOfSection, Unmapped: findings.OutOfSection, TooLong: findings.OutOfSection,
	HostPointer: findings.HostPointer, DevicePointer: findings.DevicePointer,
	Unawaited: findings.MissingWait,
	Freed:     findings.FreedWhileMapped, Returned: findings.FreedWhileMapped,
	Absent: findings.NotPresent, Extends: findings.NotPresent,
}

// IsInferred reports whether the form comes from a comparison, with no access to show for it.
func (f Form) IsInferred() bool { return f <= Lost }

// Case is what went wrong with one variable. Package profile/remedy has its words.
type Case struct {
	Form    Form
	Site    *source.Site
	Name    string       // the best text for a clause; "" if none is known
	NamedAt *source.Site // where it is written so
	Device  int32
	Time    int64 // of its first occurrence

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
	// HasMoreArrays says of a finding's first case that the cause has more arrays than cases.
	HasMoreArrays bool

	Evidence // of the forms that are not inferred
	array    arrays.Key
}

// Evidence is what is known of an access, and of how it came about. Any of it may be missing.
type Evidence struct {
	Access  []*source.Site // in the user's own code, and then its callers
	Callee  string         // the library's function that made the access
	Kernel  *source.Site   // in which the access lies
	Writes  bool
	InPart  bool           // a vector instruction read right bytes too
	AlsoAt  []*source.Site // other accesses that have the same cause
	Written *source.Site   // where the right value was written
	// WrittenIn is the kernel that wrote it, on the device Other. It is nil for the host.
	WrittenIn *source.Site
	Other     int32 // of unset bytes, NoDevice says that the host wrote them while they were mapped

	AllocatedAt  *source.Site
	Clause       *arrays.Use  // of the construct that is to blame
	IsIgnoredMap bool         // which asked for a copy that the runtime did not make
	ShortUpdate  *source.Site // that goes the right way, and copies another part of the array
	IsRoutine    bool         // a memory routine allocated or copied it, and no construct
	IsMapped     bool         // of a host's pointer: the data is on the device too
	Section      model.Extent
	Offsets      [2]int64    // of the first and the last byte, from the section's start
	ReusedBy     *arrays.Use // of memory that ended while mapped: a later construct that met its mapping
	IsRuntimes   bool        // the program has unmapped it, and the runtime has kept it
	Aborted      bool        // the runtime ended the program over it
}

func (x *mistake) asCase() Case {
	const slack = 16 // of a number that has changed, some bytes may not have
	m := &x.mapping
	name, namedAt := x.name()
	return Case{
		Form: x.form, Site: x.site, Name: name, NamedAt: namedAt, Device: m.device, Time: x.time,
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

// AccessAt is the access in the user's own code, or nil.
func (e *Evidence) AccessAt() *source.Site {
	if len(e.Access) == 0 {
		return nil
	}
	return e.Access[0]
}

// IsIgnoredBy reports whether the user has judged the directive or the access, or a function that leads to that.
func (c *Case) IsIgnoredBy(f *model.Filter) bool {
	return f.Ignores(c.Site, c.AccessAt()) || slices.ContainsFunc(c.Access, func(caller *source.Site) bool {
		return caller.Function != "" && slices.Contains(f.Ignored, caller.Function)
	})
}
