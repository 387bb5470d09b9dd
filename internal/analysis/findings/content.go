package findings

import "omptel/internal/model"

// hashedCopy is a copy whose hash is still to come.
type hashedCopy struct {
	work
	device    int32
	direction model.Direction
}

// content is some data, as it passes between the host and one device.
type content struct {
	device      int32
	hash, bytes uint64
}

type history struct {
	received bool
	// How many copies in each direction have not come back.
	away [model.DeviceToDevice + 1]uint32
}

func (d *Detector) awaitHash(s *model.Span, w work) {
	if len(d.copies) >= maxKeys {
		clear(d.copies)
	}
	d.copies[s.ID] = hashedCopy{w, s.Device, s.Direction}
}

func (d *Detector) content(s *model.Span) {
	c, ok := d.copies[s.Parent]
	if !ok {
		return
	}
	delete(d.copies, s.Parent)
	if len(d.seen) >= maxKeys {
		clear(d.seen)
	}
	h, receiver, back := d.history(content{c.device, s.Hash, c.bytes}), c.device, model.DeviceToHost
	if c.direction == model.DeviceToHost {
		receiver, back = model.NoDevice, model.HostToDevice
	}
	// The host has received the content if any device has sent it.
	if at := d.history(content{receiver, s.Hash, c.bytes}); at.received {
		d.report(DuplicateTransfer, c.work)
	} else {
		at.received = true
	}
	if h.away[back] > 0 {
		h.away[back]--
		d.report(RoundTrip, c.work)
	}
	h.away[c.direction]++
}

func (d *Detector) history(key content) *history {
	if d.seen[key] == nil {
		d.seen[key] = new(history)
	}
	return d.seen[key]
}
