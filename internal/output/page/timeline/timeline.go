// Package timeline reduces a process's spans to a bounded number of boxes for
// drawing. Where there are too many, short neighbours become one box, and long
// spans stay as they are. It imports model and ledger.
package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

// These keep a page under 5 MB.
const (
	MaxProcesses = 8
	maxBoxes     = 48000 // in all timelines
	maxThreads   = 32    // in each; the others share one track
	maxLabels    = 4000
	maxLanes     = 8 // in a device's row; further spans share the last
)

// Box is one span, or several merged ones: start, length, the time that they
// cover, their number, the label of the longest, and their bytes. In a memory
// track, the time covered is the level at its end, and the bytes are the highest level.
type Box [6]int64

const (
	start = iota
	length
	busy
	count
	label
	bytes
)

// Track is one line of the timeline.
type Track struct {
	Name   string `json:"name"`
	Memory bool   `json:"memory"`
	Boxes  []Box  `json:"boxes"`
}

// Label is a span's name, and what it is coloured by.
type Label struct {
	Name  string `json:"name"`
	Class string `json:"class"`
}

// Timeline is one process's.
type Timeline struct {
	Name   string   `json:"name"`
	Start  int64    `json:"-"` // by the wall clock
	Offset int64    `json:"offset"`
	Tracks []*Track `json:"tracks"`
	Labels []Label  `json:"labels"`

	filter      model.Filter
	memory      ledger.Memory
	share       int // how many timelines there are
	boxes       int
	grain       int64 // spans that together are no longer than this are merged
	tracks      map[trackKey]*Track
	threads     map[uint32]bool
	labels      map[labelKey]int64
	rangeLabels map[string]int64
	lanes       map[trackKey]*model.Lanes // by a row's first lane
}

// A thread's ranges stand above its regions, with a lane for each depth.
const (
	rangeRow    = -2
	crossingRow = -1
)

type trackKey struct {
	group  int // threads, then devices
	number int64
	row    int // negative for the ranges of a thread, and the nowait regions of a device
	lane   int
}

type labelKey struct {
	site             *source.Site
	kind             model.Kind
	direction        model.Direction
	inRegion, launch bool
}

// New returns one of share timelines that will be on a page.
func New(p *model.Process, filter model.Filter, share int) *Timeline {
	return &Timeline{
		Start: p.Start.UnixNano(), filter: filter, share: share,
		Labels: []Label{{"other", "other"}}, Tracks: []*Track{}, rangeLabels: map[string]int64{},
		tracks: map[trackKey]*Track{}, threads: map[uint32]bool{}, labels: map[labelKey]int64{}, lanes: map[trackKey]*model.Lanes{},
	}
}

// Add is a model.Sink.
func (t *Timeline) Add(s *model.Span) {
	memory := t.memory.Add(s) // what is in use depends on the spans left out too
	if !s.Kind.IsOffload() && s.Kind != model.NamedRange || !t.filter.Match(s) {
		return
	}
	box := Box{start: s.Start, length: s.Duration(), busy: s.Duration(), count: 1, label: t.label(s, false), bytes: int64(min(s.Bytes, 1<<53))}
	if s.Kind == model.NamedRange { // one that lasts the whole run would stretch the page beyond the selected time
		box[start] = max(s.Start, t.filter.From)
		box[length] = min(s.End, cmp.Or(t.filter.To, s.End)) - box[start]
		box[busy] = box[length]
	}
	thread := int64(s.TID)
	if len(t.threads) < maxThreads {
		t.threads[s.TID] = true
	} else if !t.threads[s.TID] {
		thread = 1 << 32
	}
	switch {
	case s.Has(model.Crossing):
		t.put(t.freeLane(s, trackKey{0, thread, crossingRow, 0}), box)
	case s.Kind == model.NamedRange:
		t.put(trackKey{0, thread, rangeRow, min(s.Range.Depth(), maxLanes-1)}, box)
	case s.Has(model.Drained):
		t.put(t.deviceLane(s, -1), box)
	case s.Kind.IsRegion():
		t.put(trackKey{0, thread, 0, 0}, box)
	default:
		onHost := box
		from, to := s.OnHost()
		onHost[start], onHost[length], onHost[busy] = from, to-from, to-from
		onHost[label] = t.label(s, s.Has(model.Enqueued|model.DeviceTimed))
		t.put(trackKey{0, thread, 1, 0}, onHost)
	}
	if s.OnDevice() {
		row := 0
		if s.Kind != model.Kernel {
			row = 1
		}
		t.put(t.deviceLane(s, row), box)
	}
	if memory != nil {
		t.put(trackKey{1, int64(s.Device), 2, 0}, Box{start: s.End, busy: int64(memory.InUse), bytes: int64(memory.InUse)})
	}
}

// deviceLane finds a free lane in a device's row, since spans that overlap would hide each other.
func (t *Timeline) deviceLane(s *model.Span, row int) trackKey {
	return t.freeLane(s, trackKey{group: 1, number: int64(s.Device), row: row})
}

func (t *Timeline) freeLane(s *model.Span, key trackKey) trackKey {
	if t.lanes[key] == nil {
		t.lanes[key] = new(model.Lanes)
	}
	key.lane = t.lanes[key].Place(s, maxLanes)
	return key
}

func (t *Timeline) label(s *model.Span, launch bool) int64 {
	if s.Kind == model.NamedRange {
		return t.rangeLabel(s.Range.Name)
	}
	key := labelKey{s.Site(), s.Kind, s.Direction, s.Region != nil, launch}
	index, ok := t.labels[key]
	if !ok && len(t.Labels) < maxLabels/t.share {
		name, class := s.Name(), cmp.Or(s.Direction.String(), s.Kind.String())
		if launch {
			name = s.LaunchName()
		}
		if s.Region != nil {
			name += " in " + s.Site().Where()
		} else if s.Kind.IsRegion() {
			class = "region"
		}
		index = int64(len(t.Labels))
		t.labels[key], t.Labels = index, append(t.Labels, Label{text.Shorten(name, 100), class})
	}
	return index
}

// rangeLabel leaves most labels to the regions: beyond a share, ranges have one together.
func (t *Timeline) rangeLabel(name string) int64 {
	index, ok := t.rangeLabels[name]
	if !ok && len(t.rangeLabels) >= maxLabels/4/t.share {
		name = "another range"
		index, ok = t.rangeLabels[name]
	}
	if !ok {
		index = int64(len(t.Labels))
		t.rangeLabels[name], t.Labels = index, append(t.Labels, Label{text.Shorten(name, 100), "range"})
	}
	return index
}

func (t *Timeline) put(key trackKey, box Box) {
	track := t.tracks[key]
	if track == nil {
		track = &Track{Name: key.name(), Memory: key.row == 2}
		t.tracks[key] = track
	}
	t.append(track, box)
	for t.boxes > maxBoxes/t.share && t.grain < 1<<60 {
		t.grain, t.boxes = max(t.grain+t.grain/2, 1000), 0
		for _, track := range t.tracks {
			boxes := track.Boxes
			track.Boxes = boxes[:0]
			for _, box := range boxes {
				t.append(track, box)
			}
		}
	}
}

func (t *Timeline) append(track *Track, box Box) {
	if n := len(track.Boxes); n > 0 {
		last := &track.Boxes[n-1]
		from, to := min(last[start], box[start]), max(last[start]+last[length], box[start]+box[length])
		if to-from <= t.grain && t.grain > 0 {
			last[start], last[length] = from, to-from
			if track.Memory {
				last[busy], last[bytes] = box[busy], max(last[bytes], box[bytes])
				return
			}
			if box[busy]*last[count] > last[busy]*box[count] {
				last[label] = box[label]
			}
			last[busy], last[count], last[bytes] = last[busy]+box[busy], last[count]+box[count], last[bytes]+box[bytes]
			return
		}
	}
	track.Boxes = append(track.Boxes, box)
	t.boxes++
}

func (k trackKey) name() string {
	switch {
	case k.group == 1 && k.row < 0:
		return fmt.Sprintf("device %d nowait regions", k.number)
	case k.group == 1:
		return fmt.Sprintf("device %d %s", k.number, [...]string{"kernels", "copies", "memory"}[k.row])
	}
	what := [...]string{"ranges", "overlapping ranges", "regions", "operations"}[k.row-rangeRow]
	if k.number == 1<<32 {
		return "other threads' " + what
	}
	return fmt.Sprintf("thread %d %s", k.number, what)
}

// Finish puts the tracks and their boxes in order, on a page whose time begins at origin.
func (t *Timeline) Finish(name string, origin int64) {
	t.Name, t.Offset, t.Tracks = name, t.Start-origin, t.Tracks[:0]
	for _, key := range slices.SortedFunc(maps.Keys(t.tracks), func(a, b trackKey) int {
		return cmp.Or(a.group-b.group, cmp.Compare(a.number, b.number), a.row-b.row, a.lane-b.lane)
	}) {
		slices.SortStableFunc(t.tracks[key].Boxes, func(a, b Box) int { return cmp.Compare(a[start], b[start]) })
		t.Tracks = append(t.Tracks, t.tracks[key])
	}
}
