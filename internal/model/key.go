package model

import (
	"cmp"
	"strings"

	"omptel/internal/source"
)

// Key is what totals are grouped by: a site, and the kind of construct there.
// A process has one Key for each, so keys compare as pointers. To group by more,
// add the field here and to KeyID, and have Catalog.Key look it up.
type Key struct {
	Site *source.Site // stands for every address with its file, function and line
	Kind Kind

	// These count from 0 within a process, and index slices. Keys that differ
	// only in their kind share a SiteIndex.
	Index, SiteIndex int
}

// KeyID is equal for the same key in different processes.
type KeyID struct {
	site source.Frame
	kind Kind
}

// ID identifies the key across processes.
func (k *Key) ID() KeyID { return KeyID{k.Site.Identity(), k.Kind} }

// Entry returns the element of a slice that an Index or a SiteIndex stands for,
// and first lengthens the slice if need be.
func Entry[T any](slice *[]T, index int) *T {
	if index >= len(*slice) {
		*slice = append(*slice, make([]T, index+1-len(*slice))...)
	}
	return &(*slice)[index]
}

// Mapping is a variable, with the site that allocates its device memory. A process has one for each pair.
type Mapping struct {
	Site     *source.Site
	Variable string // "" if its name is not known
	Index    int    // counts from 0 within a process
}

// Label stands in for a missing name with the routine that allocated the memory.
func (m *Mapping) Label() string {
	return cmp.Or(m.Variable, "("+cmp.Or(m.Site.Routine, "unnamed")+")")
}

// WholeVariable takes the offset off the name of a part of a global variable, such as table+64.
func WholeVariable(name string) string {
	end := len(name)
	// TrimRight is several times slower, and this runs for each copy.
	for end > 0 && name[end-1] >= '0' && name[end-1] <= '9' {
		end--
	}
	if whole, isPart := strings.CutSuffix(name[:end], "+"); isPart && end < len(name) {
		return whole
	}
	return name
}
