package findings

import (
	"cmp"
	"strings"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Kind names a kind of waste.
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
	IgnoredMap
	StaleDeviceData
	LostHostWrite
	NoOffload // of a whole run, so the report adds it
	kindCount
)

// Subject is what a remedy may speak of.
type Subject struct {
	Site      *source.Site // nil for NoOffload
	Variables []string
	Program   string
}

func (s Subject) data() string { return cmp.Or(strings.Join(s.Variables, ", "), "the data") }

var kinds = [kindCount]struct {
	name   string
	remedy func(Subject) string
}{
	RepeatedAlloc: {"repeated_alloc", keepOnDevice},
	UnusedAlloc: {"unused_alloc", func(s Subject) string {
		return "No kernel ran while " + s.data() + " was on the device: remove the mapping, or move the kernels inside it."
	}},
	UnusedTransfer: {"unused_transfer", func(s Subject) string {
		return "No kernel ran before " + s.data() + " was overwritten or freed: remove this copy, or use map(alloc:)."
	}},
	Leak: {"leak", func(s Subject) string {
		return "Release " + s.data() + " with target exit data or omp_target_free."
	}},
	SmallTransfers: {"small_transfers", func(Subject) string {
		return "Gather the pieces, and copy them in one go."
	}},
	DuplicateTransfer: {"duplicate_transfer", func(s Subject) string {
		return "The other side already had " + s.data() + ": copy it once, and keep it mapped."
	}},
	RoundTrip: {"round_trip", func(s Subject) string {
		return "Nothing changed " + s.data() + " between the copy out and the copy back: map it one way, or keep it on the device."
	}},
	SingleTeam:      {"single_team", nil},
	IgnoredMap:      {"ignored_map", nil},
	StaleDeviceData: {"stale_device_data", nil},
	LostHostWrite:   {"lost_host_write", nil},
	NoOffload: {"no_offload", func(s Subject) string {
		return "To learn why: omptel doctor -- " + text.ShellWord(text.Valid(s.Program))
	}},
}

// String is the kind's name in reports.
func (k Kind) String() string { return kinds[k].name }

// Remedy says what the user should change.
func (k Kind) Remedy(s Subject) string { return kinds[k].remedy(s) }

func keepOnDevice(s Subject) string {
	if s.Site.Routine != "" {
		return "Allocate once, outside the loop, and reuse the memory."
	}
	clause := "with this construct's map clauses"
	if names := strings.Join(s.Variables, ", "); names != "" && !strings.Contains(names, "+") {
		clause = "map(tofrom: " + names + ")"
	}
	directive := "#pragma omp"
	if strings.Contains(strings.ToLower(s.Site.File), ".f") {
		directive = "!$omp"
	}
	return "Put " + directive + " target data " + clause +
		" before the loop that repeats this, and target update whatever the host uses in that loop."
}
