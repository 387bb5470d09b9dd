package timeline

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
	"omptel/internal/text"
)

const (
	maxThreads = 32      // further threads share their tracks
	maxLanes   = 16      // further spans that overlap share the last lane
	maxPlaces  = 1 << 13 // further places do not name their thread
	noTrack    = -1

	otherThreads = 1 << 32
)

// content is what a track shows. The tracks of a thread or a device are drawn in this order.
type content int

const (
	ranges content = iota
	crossingRanges
	regions
	operations
	mpiCalls
	nowaitRegions // from here on, a device's
	kernels
	copies
	deviceMemory
)

var contentNames = [...]string{
	"ranges", "overlapping ranges", "regions", "operations", "MPI calls", "nowait regions", "kernels", "copies", "memory",
}

// trackKey names a line of the picture. Spans that overlap, and ranges that nest, get a lane each.
type trackKey struct {
	owner   int64 // a thread or a device
	content content
	lane    int
}

// track is a trackKey for the page.
type track struct {
	Name   string `json:"name"`
	Order  int    `json:"order"` // from the top
	Memory bool   `json:"memory"`
	Region bool   `json:"region"`
	// Of a device's memory: the process's highest level, and what held most of that.
	Peak   int64  `json:"peak,omitempty"`
	Holder string `json:"holder,omitempty"`
}

// place says where a row is drawn and where it ran. Few places serve all rows.
type place struct {
	Track  int32  `json:"track"`
	Twin   int32  `json:"twin"`   // the device's track, for work that has the same times there as on its thread
	Memory int32  `json:"memory"` // the track whose level changes at the row's end
	Thread uint32 `json:"thread"` // 0 if unknown
	Device int32  `json:"device"`
}

// numbering gives values numbers from 0, in the order in which they come.
type numbering[T comparable] struct {
	list    []T
	numbers map[T]int32
}

func (n *numbering[T]) number(value T) int32 {
	number, known := n.numbers[value]
	if !known {
		if n.numbers == nil {
			n.numbers = map[T]int32{}
		}
		number = int32(len(n.list))
		n.numbers[value] = number
		n.list = append(n.list, value)
	}
	return number
}

// full reports whether a value would be one more than the most.
func (n *numbering[T]) full(value T, most int) bool {
	if len(n.list) < most {
		return false
	}
	_, known := n.numbers[value]
	return !known
}

// layout gives each span its track.
type layout struct {
	keys    numbering[trackKey]
	places  numbering[place]
	threads numbering[uint32]
	lanes   map[trackKey]*model.Lanes // by the key of the first lane
}

func newLayout() layout { return layout{lanes: map[trackKey]*model.Lanes{}} }

func (l *layout) hostTrack(s *model.Span, start, end int64) int32 {
	if s.Has(model.Drained) {
		return l.freeLane(int64(s.Device), nowaitRegions, start, end)
	}
	thread := int64(otherThreads)
	if !l.threads.full(s.TID, maxThreads) {
		l.threads.number(s.TID)
		thread = int64(s.TID)
	}
	switch {
	case s.Has(model.Crossing):
		return l.freeLane(thread, crossingRanges, start, end)
	case s.Kind == model.NamedRange:
		return l.keys.number(trackKey{thread, ranges, min(s.Range.Depth(), maxLanes-1)})
	case s.Kind == model.MPI:
		return l.freeLane(thread, mpiCalls, start, end)
	case s.Kind.IsRegion():
		return l.freeLane(thread, regions, start, end)
	}
	return l.freeLane(thread, operations, start, end)
}

func (l *layout) deviceTrack(s *model.Span) int32 {
	if s.Kind == model.Kernel {
		return l.freeLane(int64(s.Device), kernels, s.Start, s.End)
	}
	return l.freeLane(int64(s.Device), copies, s.Start, s.End)
}

func (l *layout) memoryTrack(device int32) int32 {
	return l.keys.number(trackKey{int64(device), deviceMemory, 0})
}

func (l *layout) freeLane(owner int64, what content, start, end int64) int32 {
	key := trackKey{owner, what, 0}
	lanes := l.lanes[key]
	if lanes == nil {
		lanes = new(model.Lanes)
		l.lanes[key] = lanes
	}
	key.lane = lanes.Place(&model.Span{Start: start, End: end}, maxLanes)
	return l.keys.number(key)
}

func (l *layout) number(at place) int32 {
	if l.places.full(at, maxPlaces) {
		at.Thread = 0
	}
	return l.places.number(at)
}

func (l *layout) tracks(memory []*ledger.DeviceMemory) []track {
	tracks := make([]track, len(l.keys.list))
	for order, key := range slices.SortedFunc(slices.Values(l.keys.list), compareTracks) {
		tracks[l.keys.number(key)] = track{
			Name: key.name(), Order: order,
			Memory: key.content == deviceMemory, Region: key.content == regions || key.content == nowaitRegions,
		}
	}
	for _, device := range memory {
		number, isDrawn := l.keys.numbers[trackKey{int64(device.Device), deviceMemory, 0}]
		if largest := device.Largest(); isDrawn && largest.Mapping != nil {
			tracks[number].Peak = exactInScript(device.Peak)
			tracks[number].Holder = fmt.Sprintf("%s at %s, %s",
				text.Shorten(largest.Label(), longestName), largest.Site.Where(), text.Bytes(largest.Bytes))
		}
	}
	return tracks
}

// compareTracks puts the threads first, and then the devices.
func compareTracks(a, b trackKey) int {
	return cmp.Or(
		cmp.Compare(b.ownerKind(), a.ownerKind()),
		cmp.Compare(a.owner, b.owner),
		cmp.Compare(a.content, b.content),
		cmp.Compare(a.lane, b.lane),
	)
}

func (k trackKey) ownerKind() string {
	if k.content >= nowaitRegions {
		return "device"
	}
	return "thread"
}

func (k trackKey) name() string {
	if k.owner == otherThreads {
		return "other threads' " + contentNames[k.content]
	}
	return fmt.Sprintf("%s %d %s", k.ownerKind(), k.owner, contentNames[k.content])
}
