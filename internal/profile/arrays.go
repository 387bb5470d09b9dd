package profile

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/arrays"
)

// Array is one array of the program, by its memory, in all processes.
type Array struct {
	Names []string `json:"names"`
	Bytes uint64   `json:"bytes"` // the most that it had in any process
	// AllocatedAt is its first mapping, unless the observer has seen its allocation on the heap.
	AllocatedAt Source `json:"allocated_at"`
	H2D         Copies `json:"h2d"`
	D2H         Copies `json:"d2h"`
	// These are nil unless the whole run was observed.
	NeededH2D *uint64 `json:"needed_h2d_bytes,omitempty"`
	NeededD2H *uint64 `json:"needed_d2h_bytes,omitempty"`

	sum arrays.Array
}

func (r *Profile) addArrays(a *analysis.Analysis) {
	for _, row := range a.Arrays.Finish() {
		merged := r.arrays[row.Key]
		if merged == nil {
			merged = &Array{AllocatedAt: sourceOf(row.AllocatedAt)}
			r.arrays[row.Key] = merged
			r.Arrays = append(r.Arrays, merged)
		}
		merged.Bytes = max(merged.Bytes, row.Bytes)
		merged.sum.Merge(row)
	}
}

func (r *Profile) finishArrays() {
	for _, a := range r.Arrays {
		w := WorkOf(&a.sum.Work)
		a.Names, a.H2D, a.D2H = append([]string{}, a.sum.Names...), w.H2D, w.D2H
		if r.HasLowerBound() {
			a.NeededH2D, a.NeededD2H = &a.sum.NeededH2D, &a.sum.NeededD2H
		}
	}
	slices.SortStableFunc(r.Arrays, func(a, b *Array) int {
		return cmp.Or(cmp.Compare(b.Moved(), a.Moved()), cmp.Compare(b.Bytes, a.Bytes),
			strings.Compare(a.Label(), b.Label()), strings.Compare(a.AllocatedAt.At.Label(), b.AllocatedAt.At.Label()))
	})
}

// Moved is the bytes of both directions.
func (a *Array) Moved() uint64 { return a.H2D.Bytes + a.D2H.Bytes }

// Label is all its names.
func (a *Array) Label() string { return cmp.Or(strings.Join(a.Names, ", "), "(unnamed)") }
