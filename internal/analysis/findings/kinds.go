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
	// These two are of a whole run, so the profile adds them.
	NoOffload
	SharedDevice
	kindCount
)

// KindNames has the kinds' names in reports, in their order.
var KindNames = []string{
	"repeated_alloc", "unused_alloc", "unused_transfer", "leak", "small_transfers", "duplicate_transfer", "round_trip",
	"single_team", "slow_mapper", "ignored_map", "stale_device_data", "lost_host_write", "no_offload", "shared_device",
}

func (k Kind) String() string { return KindNames[k] }

// MarshalText is for JSON.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// KindNamed finds a kind by its name, in any case and with hyphens too.
func KindNamed(name string) (Kind, bool) {
	i := slices.Index(KindNames, strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"))
	return Kind(max(i, 0)), i >= 0
}

// IsMistake reports whether the kind can make a result wrong. Only run --check finds those.
func (k Kind) IsMistake() bool { return k >= IgnoredMap && k <= LostHostWrite }

// HasSaving reports whether the time that a fix saves is known. Otherwise the time that is at stake stands for it.
func (k Kind) HasSaving() bool { return k != SingleTeam && k != SlowMapper && k != SharedDevice }
