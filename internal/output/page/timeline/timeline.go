// Package timeline turns a process's spans into the data of the page's timeline.
// A page has every span up to a million. Beyond that, short neighbours become
// one box, and long spans stay as they are. It imports model, arrays and ledger.
package timeline

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
)

// MaxProcesses is how many processes a page draws.
const MaxProcesses = 16

// Timeline is one process's. Its exported fields are the page's data, and are complete after Pack.
type Timeline struct {
	Name   string `json:"name"`
	Rank   int    `json:"rank"`
	Offset int64  `json:"offset"` // from the start of the run to that of the process
	Spans  int    `json:"spans"`
	Merged bool   `json:"merged"`
	Tick   int64  `json:"tick"`   // the unit of its times, in nanoseconds
	Packed []byte `json:"packed"` // see columns.deflate

	// Journal says which process it is. Arrays, if set, has been given each span just before.
	Journal string         `json:"-"`
	Arrays  *arrays.Ledger `json:"-"`

	filter  model.Filter
	memory  ledger.Memory
	earlier map[int32]uint64 // each device's memory before the selected time
	layout  layout
	labels  labels

	// How many spans there are is known only at the end, so both forms are kept until there are too many.
	exact  *columns
	merged merger
}

// row is a span, a box of merged spans, or only a step of a device's memory.
type row struct {
	start, end          int64
	bytes               int64
	level               int64 // of the device's memory at the end, if the place has a memory track
	count, busy         int64 // how many spans a box has, and the time that they cover
	place, label, scope int32 // scope is the range that it lies in
}

// New returns one of share timelines that will be on a page. The process began
// filter.Late after the first of its run, from whose start the page counts, as --from does.
func New(p *model.Process, filter model.Filter, share int) *Timeline {
	return &Timeline{
		Journal: p.Path, Rank: p.Rank, Offset: filter.Late, Tick: 1,
		filter: filter, earlier: map[int32]uint64{}, layout: newLayout(), labels: newLabels(share),
		exact: new(columns), merged: merger{most: maxBoxes / share},
	}
}

// Add is a model.Sink.
func (t *Timeline) Add(s *model.Span) {
	memory := t.memory.Add(s) // what is in use depends on the spans left out too
	if memory != nil && s.End < t.filter.From {
		t.earlier[s.Device] = memory.InUse
		return
	}
	if len(t.earlier) > 0 && s.End >= t.filter.From {
		t.addEarlierMemory()
	}
	if (s.Kind.IsOffload() || s.Kind == model.NamedRange || s.Kind == model.MPI) && t.filter.Match(s) {
		t.addSpan(s, memory)
	} else if memory != nil && (t.filter.To == 0 || s.End < t.filter.To) {
		t.addStep(s.Device, s.End, memory.InUse)
	}
}

func (t *Timeline) addSpan(s *model.Span, memory *ledger.DeviceMemory) {
	t.Spans++
	array := ""
	if t.Arrays != nil && s.Kind.IsOperation() {
		array = t.Arrays.LatestID()
	}
	r := row{
		bytes: exactInScript(s.Bytes),
		label: t.labels.of(s, s.Has(model.Enqueued|model.DeviceTimed), array),
		scope: t.labels.scope(s.Range),
	}
	t.labels.list[r.label].Spans++
	*model.Entry(&t.labels.inPath, int(r.scope))++
	r.start, r.end = s.OnHost()
	if s.Kind == model.NamedRange { // one that lasts the whole run would stretch the page beyond the selected time
		r.start, r.end = max(s.Start, t.filter.From), min(s.End, cmp.Or(t.filter.To, s.End))
	}
	at := place{Twin: noTrack, Memory: noTrack, Thread: s.TID, Device: s.Device}
	at.Track = t.layout.hostTrack(s, r.start, r.end)
	if memory != nil {
		at.Memory = t.layout.memoryTrack(s.Device)
		r.level = exactInScript(memory.InUse)
	}
	switch {
	case s.OnDevice() && s.Has(model.DeviceTimed):
		work := row{start: s.Start, end: s.End, bytes: r.bytes, label: t.labels.of(s, false, array), scope: r.scope}
		t.put(place{t.layout.deviceTrack(s), noTrack, noTrack, s.TID, s.Device}, work)
	case s.OnDevice(), diedOnDevice(s):
		at.Twin = t.layout.deviceTrack(s)
	}
	t.put(at, r)
}

// diedOnDevice reports whether the span is a synchronous device's work whose end never came.
func diedOnDevice(s *model.Span) bool {
	isDeviceWork := s.Kind.IsDeviceWork() && s.Device != model.NoDevice
	return isDeviceWork && s.Has(model.Unfinished) && !s.Has(model.Enqueued|model.Untimed)
}

// exactInScript limits a number to those that JavaScript can add without rounding.
func exactInScript(n uint64) int64 { return int64(min(n, 1<<50)) }

func (t *Timeline) addEarlierMemory() {
	for _, device := range slices.Sorted(maps.Keys(t.earlier)) {
		t.addStep(device, t.filter.From, t.earlier[device])
	}
	clear(t.earlier)
}

func (t *Timeline) addStep(device int32, at int64, level uint64) {
	where := place{Track: noTrack, Twin: noTrack, Memory: t.layout.memoryTrack(device), Device: device}
	t.put(where, row{start: at, end: at, level: exactInScript(level)})
}

func (t *Timeline) put(at place, r row) {
	r.end = max(r.end, r.start)
	r.place = t.layout.number(at)
	r.count = 1
	r.busy = r.end - r.start
	label := t.labels.list[r.label]
	t.merged.add(at, r, label.Unfinished)
	if t.exact != nil {
		t.exact.add(at, r, label.Sign)
		if t.Spans > maxSpans || t.exact.rows > maxRows {
			t.exact = nil
		}
	}
}
