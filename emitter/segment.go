package emitter

import "omptel/internal/model"

// segmentName is the same for all segments, since Jaeger lists each name as an operation.
const segmentName = "segment"

// segment is a later part of a process, sent as a trace of its own or not at all.
type segment struct {
	number     int
	items      []item
	opened     int64 // when its first span was added, by the stream's clock
	start, end int64
	size       int // how many items it had before the budget dropped the unselected ones
	selected   int // how many of them the filter selects
	sent       bool
	longest    int64 // the time of the slowest selected region
}

func (s *segment) add(items []item, now int64) {
	if len(s.items) == 0 && len(items) > 0 {
		s.opened = now
		s.start = items[0].Start
	}
	for i := range items {
		it := &items[i]
		s.start, s.end = min(s.start, it.Start), max(s.end, it.End)
		if !it.selected {
			continue
		}
		s.selected++
		if it.Kind.IsRegion() {
			s.longest = max(s.longest, it.Duration())
		}
	}
	s.items = append(s.items, items...)
	s.size = len(s.items)
}

func (s *segment) attributes() model.Attributes {
	var a model.Attributes
	a.Text("omp.kind", "segment")
	a.Number("omp.segment", int64(s.number))
	a.Number("omp.segment.start_ns", s.start)
	a.Number("omp.spans", int64(s.size))
	return a
}

// selectAncestors selects the spans around the selected ones, so that a span has the same parent
// whatever the filter. It returns how many those are.
func (s *segment) selectAncestors() (added int) {
	if s.selected == len(s.items) || s.selected == 0 {
		return 0
	}
	unselected := map[uint64]*item{}
	for i := range s.items {
		if it := &s.items[i]; !it.selected && it.Region == nil {
			unselected[it.ID] = it
		}
	}
	for i := range s.items {
		for it := &s.items[i]; it.selected && unselected[it.Parent] != nil; added++ {
			it = unselected[it.Parent]
			it.selected = true
			delete(unselected, it.ID)
		}
	}
	s.selected += added
	return added
}

// parents returns the selected spans under which others may hang.
func (s *segment) parents() map[uint64]bool {
	here := make(map[uint64]bool, len(s.items)/4)
	for i := range s.items {
		if it := &s.items[i]; it.Region == nil && it.selected {
			here[it.ID] = true
		}
	}
	return here
}

// sendSegment sends a segment's root with its children, so that a killed job leaves whole traces.
func (e *Emitter) sendSegment(s *segment) {
	traceID := e.ids.trace(s.number)
	root := idSegment | uint64(s.number)
	d := draft{name: segmentName, trace: traceID, id: root, start: s.start, end: s.end, attributes: s.attributes()}
	e.sendRoot(&d)

	s.sent = true
	here := s.parents()
	for i := range s.items {
		if it := &s.items[i]; it.selected {
			e.sendItem(it, traceID, root, here[it.Parent])
		}
	}
	e.addToIndex(s)
	e.writer.flush()
}
