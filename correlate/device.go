package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

const maxDevices = 4096

// deviceTable tells devices from the host. No runtime's own answer can be
// trusted for that: a device is a number that has been initialized.
type deviceTable struct {
	initialized []bool
	synchronous []bool
	announces   bool // the runtime has promised to report initializations
	seen        bool
}

func (d *deviceTable) has(device int32) bool {
	return uint(device) < uint(len(d.initialized)) && d.initialized[device]
}

func (d *deviceTable) asynchronous(device int32) bool {
	return device != model.NoDevice && (!d.has(device) || !d.synchronous[device])
}

// seeDevice notes that there is a device, as an initialize or a data operation shows.
func (c *Correlator) seeDevice() {
	c.devices.seen = true
	c.settleKernels()
}

// device takes an initialize. A device stays one after its finalize, for whatever comes late.
func (c *Correlator) device(r *journal.Record) {
	number := r.Device().Device()
	if r.Endpoint != ompt.Begin || number < 0 || number >= maxDevices {
		return
	}
	for int(number) >= len(c.devices.initialized) {
		c.devices.initialized = append(c.devices.initialized, false)
		c.devices.synchronous = append(c.devices.synchronous, false)
	}
	c.devices.initialized[number] = true
	c.devices.synchronous[number] = isSynchronous(string(r.Text))
	c.seeDevice()
	s := c.begin(model.Device, r)
	s.Device = number
	c.detail(s).Type = string(r.Text)
	c.Devices[number] = s.Type
	c.emit(s)
}
