// Package idmap has a hash table for what is looked up by id several times in a short life, such as a
// task or a block of memory. Go's map took a fifth of the correlator's time for that. It imports nothing.
package idmap

import "iter"

// Map uses linear probing. The zero value is empty.
type Map[V any] struct {
	cells []cell[V] // a power of two, of which at most half are used
	count int
}

type cell[V any] struct {
	id    uint64
	value V
	used  bool
}

// goldenRatio spreads nearby ids over the high bits, when they are multiplied by it.
const goldenRatio = 0x9e3779b97f4a7c15

// home is where the search for an id begins. Four ids in a row have theirs side by side, which spares the cache.
func (m *Map[V]) home(id uint64) int {
	return int((id^id>>32)>>2*goldenRatio>>40+id&3) & (len(m.cells) - 1)
}

// find returns the index of an id's cell, or of the unused one where it belongs.
func (m *Map[V]) find(id uint64) int {
	i := m.home(id)
	for m.cells[i].used && m.cells[i].id != id {
		i = (i + 1) & (len(m.cells) - 1)
	}
	return i
}

// Len is the number of entries.
func (m *Map[V]) Len() int { return m.count }

// Get returns an id's value, and whether it has one.
func (m *Map[V]) Get(id uint64) (value V, ok bool) {
	if m.count == 0 {
		return value, false
	}
	found := &m.cells[m.find(id)]
	return found.value, found.used
}

// Put sets an id's value.
func (m *Map[V]) Put(id uint64, value V) {
	if 2*m.count >= len(m.cells) {
		m.grow()
	}
	found := &m.cells[m.find(id)]
	if !found.used {
		m.count++
	}
	*found = cell[V]{id, value, true}
}

func (m *Map[V]) grow() {
	old := m.cells
	m.cells = make([]cell[V], max(512, 2*len(old)))
	for _, c := range old {
		if c.used {
			m.cells[m.find(c.id)] = c
		}
	}
}

// Remove drops an id's entry, if it has one.
func (m *Map[V]) Remove(id uint64) {
	if m.count == 0 {
		return
	}
	hole := m.find(id)
	if !m.cells[hole].used {
		return
	}
	// A later cell moves up if the search for it passes the hole, where it would now stop.
	mask := len(m.cells) - 1
	for i := (hole + 1) & mask; m.cells[i].used; i = (i + 1) & mask {
		if (i-m.home(m.cells[i].id))&mask >= (i-hole)&mask {
			m.cells[hole] = m.cells[i]
			hole = i
		}
	}
	m.cells[hole] = cell[V]{}
	m.count--
}

// Clear drops all entries, and keeps their memory.
func (m *Map[V]) Clear() {
	clear(m.cells)
	m.count = 0
}

// Mix makes an id of two numbers, for a cache whose user checks what it finds.
func Mix(a, b uint64) uint64 { return (a^a>>29)*goldenRatio + b }

// Values yields all values, in no particular order.
func (m *Map[V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, c := range m.cells {
			if c.used && !yield(c.value) {
				return
			}
		}
	}
}
