package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
)

// tracedDevices follows which devices send records, and their clocks.
type tracedDevices struct {
	byNumber map[int32]*tracedDevice
	drivers  map[journal.Driver]*deviceClock // a driver has one clock for all its devices
	// origin is taken off the times in records' fields, as the reader takes it off the records' own.
	origin int64
}

// tracedDevice lasts from the start of a device's tracing to its stop. dlopen and dlclose can repeat those.
type tracedDevice struct {
	clock   *deviceClock
	driver  journal.Driver
	stopped int64 // when; 0 until then
}

// add takes any record.
func (d *tracedDevices) add(r *journal.Record) {
	switch r.Type {
	case journal.Tracing:
		d.tracing(r)
	case journal.Clock:
		if clock := d.clock(r.Clock().Device()); clock != nil {
			clock.calibrate(r.Clock(), d.origin)
		}
	case journal.Delivered:
		if clock := d.clock(r.Delivered().Device()); clock != nil {
			clock.deliveredUntil = max(clock.deliveredUntil, r.Delivered().Until()-d.origin)
		}
	}
}

func (d *tracedDevices) tracing(r *journal.Record) {
	number := r.Tracing().Device()
	if earlier := d.byNumber[number]; earlier != nil && earlier.stopped == 0 {
		earlier.stopped = max(r.Time, 1)
	}
	if r.Endpoint != ompt.Begin || number < 0 || number >= maxDevices {
		return
	}
	if d.byNumber == nil {
		d.byNumber = map[int32]*tracedDevice{}
		d.drivers = map[journal.Driver]*deviceClock{journal.DriverCupti: d.newClock(), journal.DriverHsa: d.newClock()}
	}
	device := &tracedDevice{driver: r.Tracing().Driver()}
	device.clock = d.drivers[device.driver]
	if device.clock == nil {
		device.clock = d.newClock()
	}
	d.byNumber[number] = device
}

func (d *tracedDevices) newClock() *deviceClock {
	return &deviceClock{rate: 1, deliveredUntil: -d.origin}
}

// clock returns that of a record's device, or nil. A driver's records have minus its number as their device.
func (d *tracedDevices) clock(number int32) *deviceClock {
	if number < 0 {
		return d.drivers[journal.Driver(-number)]
	}
	if device := d.byNumber[number]; device != nil {
		return device.clock
	}
	return nil
}
