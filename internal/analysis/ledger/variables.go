package ledger

import (
	"github.com/tidwall/btree"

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
	live      map[int32]*btree.Map[uint64, *model.Block] // by device and address
}

// Add takes any span. One that is not selected only says where memory lies.
func (v *Variables) Add(s *model.Span, selected bool) {
	if !s.Kind.IsOperation() || !s.Counts() || s.Has(model.Pinned) || s.Block == nil && s.Kind != model.Copy {
		return
	}
	blocks, block := v.blocksOf(s.Device), s.Block
	switch s.Kind {
	case model.Alloc:
		blocks.Set(s.Address, block)
	case model.Free:
		if there, _ := blocks.Get(s.Address); there == block { // else another thread has the address already
			blocks.Delete(s.Address)
		}
	default:
		blocks.Descend(s.Address, func(start uint64, candidate *model.Block) bool {
			if s.Address-start < candidate.Bytes {
				block = candidate
			}
			return false
		})
	}
	if selected {
		v.variable(s, block).Count(s)
	}
}

func (v *Variables) blocksOf(device int32) *btree.Map[uint64, *model.Block] {
	if v.live == nil {
		v.live, v.unmapped = map[int32]*btree.Map[uint64, *model.Block]{}, map[model.Mapping]*Variable{}
	}
	if v.live[device] == nil {
		v.live[device] = new(btree.Map[uint64, *model.Block])
	}
	return v.live[device]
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
		v.unmapped[key] = v.add(model.Mapping{Site: s.Site(), Variable: key.Variable})
	}
	return v.unmapped[key]
}

func (v *Variables) add(m model.Mapping) *Variable {
	v.All = append(v.All, &Variable{Mapping: m})
	return v.All[len(v.All)-1]
}
