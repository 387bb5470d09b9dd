package timeline

import "slices"

const (
	maxSpans  = 1_050_000         // on a page; a million, and the few that a program has around its loop
	maxRows   = 2 * maxSpans      // work with the device's own times has a row for its launch too
	maxPacked = 6_800_000 / 4 * 3 // bytes in all timelines; base64 adds a third
	maxTick   = 100_000
)

// Pack completes the timelines of a page. Each keeps all its spans if there is
// room, the smallest first, and with exact times if there is room for those too.
func Pack(timelines []*Timeline) { pack(timelines, maxSpans, maxPacked) }

func pack(timelines []*Timeline, spans, room int) {
	var whole []*Timeline
	fewerSpans := func(a, b *Timeline) int { return a.Spans - b.Spans }
	for _, t := range slices.SortedStableFunc(slices.Values(timelines), fewerSpans) {
		t.addEarlierMemory()
		if t.exact != nil && t.Spans <= spans {
			spans -= t.Spans
			whole = append(whole, t)
			t.deflate(t.exact)
		} else {
			t.merge()
		}
	}
	for len(whole) > 0 && packedSize(timelines) > room {
		largest := slices.MaxFunc(whole, func(a, b *Timeline) int { return len(a.Packed) - len(b.Packed) })
		if largest.Tick < maxTick {
			largest.Tick *= 10
			largest.exact.coarsen(largest.layout.places.list)
			largest.deflate(largest.exact)
		} else {
			largest.merge()
			whole = slices.DeleteFunc(whole, func(t *Timeline) bool { return t == largest })
		}
	}
}

func packedSize(timelines []*Timeline) (size int) {
	for _, t := range timelines {
		size += len(t.Packed)
	}
	return size
}

func (t *Timeline) merge() {
	t.Merged = t.merged.grain > 0
	t.Tick = 1
	t.exact = nil
	t.deflate(t.merged.columns(&t.layout))
}

func (t *Timeline) deflate(c *columns) {
	t.Packed = c.deflate(tables{
		Tracks:  t.layout.tracks(t.memory.Devices()),
		Places:  append([]place{}, t.layout.places.list...), // not nil, which JSON would make null
		Labels:  t.labels.list,
		Scopes:  t.labels.paths.list,
		InScope: append([]int{}, t.labels.inPath...),
	})
}
