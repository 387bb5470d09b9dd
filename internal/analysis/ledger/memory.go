// Package ledger follows what depends on the order of a process's spans: the
// memory in use on each device and whose it is, when each was busy, and where
// they waited. It imports model and totals.
package ledger

import (
	"maps"
	"slices"

	"omptel/internal/model"
)

// Memory follows how much device memory is in use, and which mappings hold it.
// The zero value is ready.
type Memory struct {
	devices map[int32]*DeviceMemory
	last    *DeviceMemory
}

// DeviceMemory is one device's.
type DeviceMemory struct {
	Device      int32
	InUse, Peak uint64
	AtPeak      []Holding // when the peak was first reached

	held   []Holding // by the mapping's Index
	rising bool      // InUse is a new peak that AtPeak does not show yet
}

// Holding is the memory of one mapping that is still in use.
type Holding struct {
	*model.Mapping
	Bytes uint64
}

// Add takes any span, and returns its device's memory if the span changed that.
func (m *Memory) Add(s *model.Span) *DeviceMemory {
	if s.Block == nil || s.Has(model.Pinned) {
		return nil
	}
	d := m.device(s.Device)
	holding := model.Entry(&d.held, s.Block.Mapping.Index)
	if s.Kind == model.Alloc {
		holding.Mapping = s.Block.Mapping
		holding.Bytes += s.Bytes
		d.InUse += s.Bytes
		if d.InUse > d.Peak {
			d.Peak = d.InUse
			d.rising = true
		}
		return d
	}
	d.notePeak()
	freed := min(s.Bytes, holding.Bytes) // a filter may have left the alloc out
	holding.Bytes -= freed
	d.InUse -= freed
	return d
}

func (m *Memory) device(number int32) *DeviceMemory {
	if m.last != nil && m.last.Device == number {
		return m.last
	}
	if m.devices == nil {
		m.devices = map[int32]*DeviceMemory{}
	}
	if m.devices[number] == nil {
		m.devices[number] = &DeviceMemory{Device: number}
	}
	m.last = m.devices[number]
	return m.last
}

func (d *DeviceMemory) notePeak() {
	if d.rising {
		d.AtPeak = slices.DeleteFunc(append(d.AtPeak[:0], d.held...), func(h Holding) bool { return h.Bytes == 0 })
		d.rising = false
	}
}

// Largest is the mapping that held most at the peak, of a device that Devices has returned. It is zero without any.
func (d *DeviceMemory) Largest() (largest Holding) {
	for _, h := range d.AtPeak {
		if h.Bytes > largest.Bytes {
			largest = h
		}
	}
	return largest
}

// Devices returns those that have had memory, by number.
func (m *Memory) Devices() (devices []*DeviceMemory) {
	for _, number := range slices.Sorted(maps.Keys(m.devices)) {
		m.devices[number].notePeak()
		devices = append(devices, m.devices[number])
	}
	return devices
}
