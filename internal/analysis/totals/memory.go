package totals

import (
	"maps"
	"slices"

	"omptel/correlate"
	"omptel/internal/pipeline"
)

// Memory follows how much device memory is in use, and which sites hold it.
type Memory struct {
	Process *pipeline.Process
	devices map[int32]*DeviceMemory
	last    *DeviceMemory
}

// DeviceMemory is one device's.
type DeviceMemory struct {
	Device      int32
	InUse, Peak uint64
	AtPeak      []Holding // when the peak was first reached

	held   []Holding // by the place's index
	rising bool      // InUse is a new peak that AtPeak does not show yet
}

// Holding is the memory that one site allocated and that is still in use.
type Holding struct {
	Place *pipeline.Place
	Bytes uint64
}

// Add takes any span, and returns its device's memory if the span changed that.
func (m *Memory) Add(s *correlate.Span) *DeviceMemory {
	if s.Block == nil {
		return nil
	}
	if m.last == nil || m.last.Device != s.Device {
		if m.devices == nil {
			m.devices = map[int32]*DeviceMemory{}
		}
		if m.last = m.devices[s.Device]; m.last == nil {
			m.last = &DeviceMemory{Device: s.Device}
			m.devices[s.Device] = m.last
		}
	}
	d, place := m.last, m.Process.Place(s.Block.Site)
	for place.Index >= len(d.held) {
		d.held = append(d.held, Holding{})
	}
	holding := &d.held[place.Index]
	if s.Kind == correlate.Alloc {
		holding.Place, holding.Bytes, d.InUse = place, holding.Bytes+s.Bytes, d.InUse+s.Bytes
		if d.InUse > d.Peak {
			d.Peak, d.rising = d.InUse, true
		}
		return d
	}
	d.notePeak()
	freed := min(s.Bytes, holding.Bytes) // a filter may have left the alloc out
	holding.Bytes, d.InUse = holding.Bytes-freed, d.InUse-freed
	return d
}

func (d *DeviceMemory) notePeak() {
	if d.rising {
		d.AtPeak = slices.DeleteFunc(append(d.AtPeak[:0], d.held...), func(h Holding) bool { return h.Bytes == 0 })
		d.rising = false
	}
}

// Devices returns those that have had memory, by number.
func (m *Memory) Devices() (devices []*DeviceMemory) {
	for _, number := range slices.Sorted(maps.Keys(m.devices)) {
		m.devices[number].notePeak()
		devices = append(devices, m.devices[number])
	}
	return devices
}
