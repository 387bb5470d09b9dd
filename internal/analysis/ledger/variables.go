package ledger

import (
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// Variable is the traffic of one mapping.
type Variable struct {
	Mapping model.Mapping
	totals.Work
}

// Variables charges each copy to the mapping that it lies in, whatever its own
// construct calls the data. The zero value is ready.
type Variables struct {
	All []*Variable // in the order of their first span

	byMapping []*Variable
	unmapped  map[model.Mapping]*Variable
}

// Add takes any span.
func (v *Variables) Add(s *model.Span) {
	if block, counts := MappedIn(s); counts {
		v.variable(s, block).Count(s)
	}
}

// MappedIn returns the block for whose mapping a span counts, if it counts for any. That is nil for an unmapped copy.
func MappedIn(s *model.Span) (block *model.Block, counts bool) {
	switch {
	case !s.Kind.IsOperation() || !s.Counts() || s.Has(model.Pinned):
		return nil, false
	case s.Kind == model.Copy:
		return s.InBlock, true
	}
	return s.Block, s.Block != nil
}

// variable goes by the copy itself where nothing was seen to allocate the memory,
// as for a declare target global. A name is then one variable at all its sites.
func (v *Variables) variable(s *model.Span, block *model.Block) *Variable {
	if block != nil {
		entry := model.Entry(&v.byMapping, block.Mapping.Index)
		if *entry == nil {
			*entry = v.add(*block.Mapping)
		}
		return *entry
	}
	key := model.Mapping{Variable: model.WholeVariable(s.Variable)}
	if key.Variable == "" {
		key.Site = s.Site()
	}
	if v.unmapped[key] == nil {
		if v.unmapped == nil {
			v.unmapped = map[model.Mapping]*Variable{}
		}
		v.unmapped[key] = v.add(model.Mapping{Site: s.Site(), Variable: key.Variable})
	}
	return v.unmapped[key]
}

func (v *Variables) add(m model.Mapping) *Variable {
	v.All = append(v.All, &Variable{Mapping: m})
	return v.All[len(v.All)-1]
}
