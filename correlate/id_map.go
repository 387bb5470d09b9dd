package correlate

import "iter"

// idMap is a hash table by id, with linear probing. A task is looked up several times
// in its short life, for which Go's map took a fifth of the correlator's time.
type idMap[V any] struct {
	cells []idCell[V] // a power of two, of which at most half are used
	count int
}

type idCell[V any] struct {
	id    uint64
	value V
	used  bool
}

// home is where the search for an id begins.
func (m *idMap[V]) home(id uint64) int {
	return int((id^id>>32)*0x9e3779b97f4a7c15>>40) & (len(m.cells) - 1)
}

// find returns the index of an id's cell, or of the unused one where it belongs.
func (m *idMap[V]) find(id uint64) int {
	i := m.home(id)
	for m.cells[i].used && m.cells[i].id != id {
		i = (i + 1) & (len(m.cells) - 1)
	}
	return i
}

func (m *idMap[V]) get(id uint64) (value V, ok bool) {
	if m.count == 0 {
		return value, false
	}
	cell := &m.cells[m.find(id)]
	return cell.value, cell.used
}

func (m *idMap[V]) put(id uint64, value V) {
	if 2*m.count >= len(m.cells) {
		old := m.cells
		m.cells = make([]idCell[V], max(512, 2*len(old)))
		for _, cell := range old {
			if cell.used {
				m.cells[m.find(cell.id)] = cell
			}
		}
	}
	cell := &m.cells[m.find(id)]
	if !cell.used {
		m.count++
	}
	*cell = idCell[V]{id, value, true}
}

func (m *idMap[V]) remove(id uint64) {
	if m.count == 0 {
		return
	}
	hole, mask := m.find(id), len(m.cells)-1
	if !m.cells[hole].used {
		return
	}
	// A later cell moves up if the search for it passes the hole, where it would now stop.
	for i := (hole + 1) & mask; m.cells[i].used; i = (i + 1) & mask {
		if (i-m.home(m.cells[i].id))&mask >= (i-hole)&mask {
			m.cells[hole], hole = m.cells[i], i
		}
	}
	m.cells[hole] = idCell[V]{}
	m.count--
}

func (m *idMap[V]) values() iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, cell := range m.cells {
			if cell.used && !yield(cell.value) {
				return
			}
		}
	}
}
