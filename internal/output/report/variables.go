package report

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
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

	work totals.Work
}

type variableKey struct {
	source.Frame
	name string
}

func keyOfMapping(m *model.Mapping) variableKey { return variableKey{m.Site.Identity(), m.Variable} }

func (r *Report) addVariables(a *analysis.Analysis) {
	for _, v := range a.Variables.All {
		key := keyOfMapping(&v.Mapping)
		if r.variables[key] == nil {
			r.variables[key] = &Variable{Name: key.name, Source: sourceOf(v.Mapping.Site)}
			r.Variables = append(r.Variables, r.variables[key])
		}
		r.variables[key].work.Add(&v.Work)
	}
	for _, device := range a.Memory.Devices() {
		for _, held := range device.AtPeak {
			if v := r.variables[keyOfMapping(held.Mapping)]; v != nil { // else the filter has left it out
				v.PeakBytes = max(v.PeakBytes, held.Bytes)
			}
		}
	}
}

func (v *Variable) copied() uint64 { return v.work.Copies().Bytes }

// label stands in for a missing name with the routine that allocated the memory.
func (v *Variable) label() string { return cmp.Or(v.Name, "("+cmp.Or(v.site.Routine, "unnamed")+")") }

func (r *Report) rankVariables() {
	for _, v := range r.Variables {
		w := workOf(&v.work)
		v.H2D, v.D2H, v.D2D, v.Allocs = w.H2D, w.D2H, w.D2D, w.Allocs
	}
	slices.SortStableFunc(r.Variables, func(a, b *Variable) int {
		return cmp.Or(cmp.Compare(b.copied(), a.copied()), cmp.Compare(b.PeakBytes, a.PeakBytes))
	})
}

// VariableTable has the top variables by the bytes copied, or with 0 all. So that
// none which fills a device is missed, it has the few largest at the peak too.
func (r *Report) VariableTable(top int) (t *text.Table, more string) {
	const largest = 3
	t = &text.Table{Columns: []text.Column{
		{Title: "variable"}, {Title: "to device", Right: true}, {Title: "from device", Right: true}, {Title: "between", Right: true, Optional: 2},
		{Title: "at the peak", Right: true}, {Title: "allocs", Right: true, Optional: 3}, {Title: "mapped at", Optional: 1},
	}}
	bySize := slices.SortedStableFunc(slices.Values(r.Variables), func(a, b *Variable) int { return cmp.Compare(b.PeakBytes, a.PeakBytes) })
	var bytes, unnamed uint64
	for i, v := range r.Variables {
		if top > 0 && i >= top && (v.PeakBytes == 0 || !slices.Contains(firstRows(bySize, largest), v)) {
			continue
		}
		if bytes += v.copied() + v.PeakBytes; v.Name == "" && v.site.Routine == "" {
			unnamed += v.copied() + v.PeakBytes
		}
		t.Rows = append(t.Rows, []string{
			v.label(), bytesCell(v.H2D.Bytes), bytesCell(v.D2H.Bytes), bytesCell(v.D2D.Bytes),
			bytesCell(v.PeakBytes), countCell(v.Allocs), text.Shorten(v.site.Label(), 48),
		})
	}
	more = moreRows(len(r.Variables), len(t.Rows), "more variable")
	if unnamed > bytes/100 { // less is the compiler's own, such as Fortran's descriptors
		more = strings.TrimSpace(more + " Names need a build with -g, and omptel run, which records them; small firstprivate data and descriptors have none even so.")
	}
	return t, more
}
