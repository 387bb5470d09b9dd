package findings

import (
	"slices"
	"strings"
)

// Kind names a kind of waste, or of mistake.
type Kind uint8

// The kinds.
const (
	RepeatedAlloc Kind = iota
	UnusedAlloc
	UnusedTransfer
	Leak
	SmallTransfers
	DuplicateTransfer
	RoundTrip
	SingleTeam
	SlowMapper
	IgnoredMap
	StaleDeviceData
	LostHostWrite
	FreedWhileMapped
	NotPresent
	StaleHostData
	UnsetDeviceData
	OutOfSection
	HostPointer
	DevicePointer
	MissingWait
	// These two are of a whole run, so the profile adds them.
	NoOffload
	SharedDevice
	kindCount
)

// Need is what a trace must have been recorded with to show a kind.
type Need uint8

// The needs. The kinds that need the check or more are the mistakes, which can make a result wrong.
const (
	NeedsNothing Need = iota
	NeedsNames
	NeedsHashes
	NeedsCheck
	NeedsFrees // the check, with the library that sees them
	NeedsAccesses
)

var kinds = []struct {
	name string // in reports
	need Need
	// hasSaving says that the time which a fix saves is known, if only as 0. Otherwise the time at stake stands for it.
	hasSaving bool
}{
	RepeatedAlloc:     {"repeated_alloc", NeedsNothing, true},
	UnusedAlloc:       {"unused_alloc", NeedsNothing, true},
	UnusedTransfer:    {"unused_transfer", NeedsNothing, true},
	Leak:              {"leak", NeedsNothing, true},
	SmallTransfers:    {"small_transfers", NeedsNothing, true},
	DuplicateTransfer: {"duplicate_transfer", NeedsNothing, true},
	RoundTrip:         {"round_trip", NeedsHashes, true},
	SingleTeam:        {"single_team", NeedsNothing, false},
	SlowMapper:        {"slow_mapper", NeedsNames, false},
	IgnoredMap:        {"ignored_map", NeedsCheck, true},
	StaleDeviceData:   {"stale_device_data", NeedsCheck, true},
	LostHostWrite:     {"lost_host_write", NeedsCheck, true},
	FreedWhileMapped:  {"freed_while_mapped", NeedsFrees, true},
	NotPresent:        {"not_present", NeedsCheck, true},
	StaleHostData:     {"stale_host_data", NeedsAccesses, true},
	UnsetDeviceData:   {"unset_device_data", NeedsAccesses, true},
	OutOfSection:      {"out_of_section", NeedsAccesses, true},
	HostPointer:       {"host_pointer", NeedsAccesses, true},
	DevicePointer:     {"device_pointer", NeedsAccesses, true},
	MissingWait:       {"missing_wait", NeedsAccesses, true},
	NoOffload:         {"no_offload", NeedsNothing, true},
	SharedDevice:      {"shared_device", NeedsNothing, false},
}

// KindNames returns the kinds' names in reports, in their order.
func KindNames() (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.name)
	}
	return names
}

// Mistakes returns the kinds that are mistakes.
func Mistakes() (all []Kind) {
	for kind := range kindCount {
		if kind.IsMistake() {
			all = append(all, kind)
		}
	}
	return all
}

func (k Kind) String() string { return kinds[k].name }

// MarshalText is for JSON.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// KindNamed finds a kind by its name, in any case and with hyphens too.
func KindNamed(name string) (Kind, bool) {
	i := slices.Index(KindNames(), strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"))
	return Kind(max(i, 0)), i >= 0
}

// Need is what a trace needs to show the kind.
func (k Kind) Need() Need { return kinds[k].need }

// IsMistake reports whether the kind can make a result wrong.
func (k Kind) IsMistake() bool { return k.Need() >= NeedsCheck }

// IsOfMappings reports whether the kind shows in what map clauses allocate and copy.
func (k Kind) IsOfMappings() bool {
	return !slices.Contains([]Kind{SingleTeam, SlowMapper, NoOffload, SharedDevice}, k)
}

// HasSaving reports whether the time that a fix saves is known.
func (k Kind) HasSaving() bool { return kinds[k].hasSaving }
