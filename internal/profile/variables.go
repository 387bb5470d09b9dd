package profile

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Variable is one mapping, in all processes. Its source is the site that allocates it.
type Variable struct {
	Name string `json:"name"`
	Source
	H2D    Copies `json:"h2d"`
	D2H    Copies `json:"d2h"`
	D2D    Copies `json:"d2d"`
	Allocs uint64 `json:"allocs"`
	// PeakBytes is the most that it held at the peak of any device.
	PeakBytes uint64 `json:"peak_bytes"`

	Tallies totals.Work `json:"-"`
}

type variableKey struct {
	source.Frame
	name string
}

func keyOfMapping(m *model.Mapping) variableKey { return variableKey{m.Site.Identity(), m.Variable} }

func (r *Profile) addVariables(a *analysis.Analysis) {
	for _, v := range a.Variables.All {
		key := keyOfMapping(&v.Mapping)
		if r.variables[key] == nil {
			r.variables[key] = &Variable{Name: key.name, Source: sourceOf(v.Mapping.Site)}
			r.Variables = append(r.Variables, r.variables[key])
		}
		r.variables[key].Tallies.Add(&v.Work)
	}
	for _, device := range a.Memory.Devices() {
		for _, held := range device.AtPeak {
			if v := r.variables[keyOfMapping(held.Mapping)]; v != nil { // else the filter has left it out
				v.PeakBytes = max(v.PeakBytes, held.Bytes)
			}
		}
	}
}

// Copied is the bytes of all directions.
func (v *Variable) Copied() uint64 { return v.Tallies.Copies().Bytes }

// Label is its name, or what stands in for that.
func (v *Variable) Label() string { return (&model.Mapping{Site: v.At, Variable: v.Name}).Label() }

func (r *Profile) finishVariables() {
	for _, v := range r.Variables {
		w := WorkOf(&v.Tallies)
		v.H2D, v.D2H, v.D2D, v.Allocs = w.H2D, w.D2H, w.D2D, w.Allocs
	}
	slices.SortStableFunc(r.Variables, func(a, b *Variable) int {
		return cmp.Or(cmp.Compare(b.Copied(), a.Copied()), cmp.Compare(b.PeakBytes, a.PeakBytes))
	})
}
