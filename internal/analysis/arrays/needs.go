package arrays

import (
	"omptel/internal/journal"
	"omptel/internal/model"
)

// Need says that one side has read what the other wrote, so that a copy must lie between the two.
type Need struct {
	ToDevice     bool
	Host, Kernel *model.Stack // the writer's is nil if it is not known
}

// noteNeed keeps, for each need of an array, the offsets between which its bytes lie.
func (l *Ledger) noteNeed(a *Array, access *model.Access) {
	need := Need{false, access.At, access.Writer}
	if access.What == journal.SeenNeedToDevice {
		need = Need{true, access.Writer, access.At}
	}
	if l.needs == nil {
		l.needs = map[Key]map[Need][2]uint64{}
	}
	if l.needs[a.Key] == nil {
		l.needs[a.Key] = map[Need][2]uint64{}
	}
	first, last := access.First-a.Start, access.Last-a.Start
	if known, ok := l.needs[a.Key][need]; ok {
		first, last = min(first, known[0]), max(last, known[1])
	}
	l.needs[a.Key][need] = [2]uint64{first, last}
}

// Needs lists, in no order, those of some bytes of the arrays that had a key while they lived.
func (l *Ledger) Needs(key Key, offset, bytes uint64) (needs []Need) {
	for need, between := range l.needs[key] {
		if between[0] < offset+bytes && offset <= between[1] {
			needs = append(needs, need)
		}
	}
	return needs
}
