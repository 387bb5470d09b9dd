package baseline

import (
	"cmp"
	"maps"
	"slices"
)

// extent is a stretch of the host's memory.
type extent struct{ host, bytes uint64 }

// users are the last region that allocated an extent, and the last that is known to have mapped it.
type users struct{ allocator, mapper region }

// sharing finds host memory that regions in no known order map, where one of them allocates it.
type sharing struct {
	extents map[extent]users
	found   bool
	// parts has the sizes of sections of a larger mapping. They are copied only while that is not held.
	parts []uint64
}

func (s *sharing) add(e extent, by region, allocates bool) {
	const mostExtents = 1 << 16
	if s.extents == nil || len(s.extents) >= mostExtents {
		s.findSections()
		s.extents = map[extent]users{}
	}
	u := s.extents[e]
	s.found = s.found || unordered(u.allocator, by) || allocates && unordered(u.mapper, by)
	u.mapper = by
	if allocates {
		u.allocator = by
	}
	s.extents[e] = u
}

// findSections looks for extents that lie inside one that another region allocated, and forgets them all.
func (s *sharing) findSections() {
	var whole extent
	for _, e := range slices.SortedFunc(maps.Keys(s.extents), func(a, b extent) int {
		return cmp.Or(cmp.Compare(a.host, b.host), cmp.Compare(b.bytes, a.bytes))
	}) {
		u := s.extents[e]
		holder := s.extents[whole].allocator
		switch {
		case e.host+e.bytes > whole.host+whole.bytes:
			if u.allocator.id != 0 {
				whole = e
			}
		case unordered(holder, u.mapper) && unordered(u.mapper, holder):
			s.found = true
			s.parts = withSize(s.parts, e.bytes)
		}
	}
	s.extents = nil
}
