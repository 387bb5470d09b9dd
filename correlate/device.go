package correlate

import "omptel/internal/journal"

const maxDevices = 4096

// deviceTable tells devices from the host. No runtime's own answer can be
// trusted for that: a device is a number that has been initialized.
type deviceTable struct {
	initialized []bool
	synchronous []bool
	announces   bool // the runtime has promised to report initializations
	hostApart   bool // it has given the host a number that no device has
}

func (d *deviceTable) registered(e *journal.Event) {
	const deviceInitialize, setSometimes = 12, 3
	if e.F[0] == deviceInitialize && e.F[1] >= setSometimes {
		d.announces = true
	}
}

func (d *deviceTable) has(device int32) bool {
	return uint(device) < uint(len(d.initialized)) && d.initialized[device]
}

func (d *deviceTable) asynchronous(device int32) bool {
	return device != NoDevice && (!d.has(device) || !d.synchronous[device])
}

// none reports whether there is known to be no device.
func (d *deviceTable) none() bool { return d.announces && len(d.initialized) == 0 }

func (d *deviceTable) sawHost(number int32) {
	d.hostApart = d.hostApart || len(d.initialized) > 0 && !d.has(number)
}

// revealsAddresses reports whether an allocation without an address has failed.
// LLVM's first patches, which number the host 0, never give one.
func (d *deviceTable) revealsAddresses() bool { return d.hostApart }

// direction follows the optype, unless both sides are certainly devices: LLVM
// reports a direct copy between two GPUs as "from device".
func (d *deviceTable) direction(optype uint32, src, dest int32) Direction {
	from, to := d.has(src), d.has(dest)
	switch {
	case from && to && (d.hostApart || optype >= opTransfer):
		return DeviceToDevice
	case optype == opToDevice || optype >= opTransfer && to:
		d.sawHost(src)
		return HostToDevice
	case optype == opFromDevice || from:
		d.sawHost(dest)
		return DeviceToHost
	}
	return NoDirection
}

// A device stays a device after its finalize: AOMP sends callbacks later still.
func (c *Correlator) device(e *journal.Event) {
	number := int32(e.F[0])
	if e.Endpoint != journal.Begin || number < 0 || number >= maxDevices {
		return
	}
	for int(number) >= len(c.devices.initialized) {
		c.devices.initialized = append(c.devices.initialized, false)
		c.devices.synchronous = append(c.devices.synchronous, false)
	}
	// Only LLVM's host plugin is known to have done the work when a callback ends.
	c.devices.initialized[number], c.devices.synchronous[number] = true, string(e.Text) == "generic-64bit"
	s := c.begin(Device, e)
	s.Device, s.detail().Name = number, string(e.Text)
	c.Devices[number] = s.Name
	c.emit(s)
}
