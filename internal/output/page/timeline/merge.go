package timeline

import "omptel/internal/model"

const maxBoxes = 96000 // in all timelines

// box is a row that may take in its neighbours. On a memory track, bytes is the highest level.
type box struct {
	row
	// weight is the length of the span that gave it its label. On a memory track it is the time of the highest level.
	weight     int64
	memory     bool
	unfinished bool
}

// merger keeps a bounded number of boxes, by merging ever longer stretches of each track.
type merger struct {
	tracks      [][]box
	boxes, most int
	grain       int64 // spans that together are no longer than this are merged
}

func (m *merger) add(at place, r row, unfinished bool) {
	for _, track := range [...]int32{at.Track, at.Twin} {
		if track != noTrack {
			m.append(int(track), box{row: r, weight: r.busy, unfinished: unfinished})
		}
	}
	if at.Memory != noTrack {
		step := row{start: r.end, end: r.end, bytes: r.level, level: r.level, place: r.place}
		m.append(int(at.Memory), box{row: step, weight: r.end, memory: true})
	}
	for m.boxes > m.most && m.grain < 1<<60 {
		m.coarsen()
	}
}

// coarsen makes the grain half as large again, and merges all boxes anew.
func (m *merger) coarsen() {
	m.grain = max(m.grain+m.grain/2, 1000)
	m.boxes = 0
	for track, boxes := range m.tracks {
		m.tracks[track] = boxes[:0]
		for _, b := range boxes {
			m.append(track, b)
		}
	}
}

func (m *merger) append(track int, b box) {
	boxes := model.Entry(&m.tracks, track)
	if n := len(*boxes); n > 0 && m.grain > 0 {
		if last := &(*boxes)[n-1]; max(last.end, b.end)-min(last.start, b.start) <= m.grain && m.mayJoin(last, &b) {
			last.join(&b)
			return
		}
	}
	*boxes = append(*boxes, b)
	m.boxes++
}

// mayJoin keeps an unfinished span apart, unless nothing else is left to merge.
func (m *merger) mayJoin(a, b *box) bool { return a.unfinished == b.unfinished || m.grain > 1<<50 }

func (b *box) join(next *box) {
	b.start, b.end = min(b.start, next.start), max(b.end, next.end)
	if b.memory {
		b.level = next.level
		if next.bytes > b.bytes {
			b.bytes = next.bytes
			b.weight = next.weight
		}
		return
	}
	if next.weight > b.weight {
		b.weight = next.weight
		b.label, b.scope, b.place = next.label, next.scope, next.place
	}
	b.count += next.count
	b.busy += next.busy
	b.bytes = exactInScript(uint64(b.bytes + next.bytes))
}

// columns returns the boxes as rows. A box of memory becomes two steps: its peak, and its last level.
func (m *merger) columns(l *layout) *columns {
	c := new(columns)
	for track, boxes := range m.tracks {
		for _, b := range boxes {
			was := l.places.list[b.place]
			at := place{int32(track), noTrack, noTrack, was.Thread, was.Device}
			rows := []row{b.row}
			if b.memory {
				at = place{noTrack, noTrack, int32(track), 0, was.Device}
				rows = []row{{start: b.weight, end: b.weight, level: b.bytes, count: 1}}
				if b.level != b.bytes {
					rows = append(rows, row{start: b.end, end: b.end, level: b.level, count: 1})
				}
			}
			for _, r := range rows {
				r.place = l.number(at)
				c.add(at, r, 0)
			}
		}
	}
	return c
}
