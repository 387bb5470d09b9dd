package findings

import (
	"slices"

	"omptel/internal/analysis/hoist"
	"omptel/internal/model"
)

// contents finds the copies that bring nothing new.
type contents struct {
	awaited map[uint64]hashedCopy // by the id of the copy's span
	last    map[place]*history
	inOrder []*history // all that are not reported yet, also those that last has lost
	onHost  hostContents
}

// hashedCopy is a copy whose hash is still to come.
type hashedCopy struct {
	work
	place
	direction model.Direction
}

// place is the two sides of a copy. Equal bytes at another place are another array's.
type place struct {
	device     int32
	host, size uint64
	address    uint64 // on the device, where no mapping ties that to the host's
}

// history is the content that was last copied at a place.
type history struct {
	hash        uint64
	ways        [model.DeviceToDevice + 1]bool // in which it has been copied
	last        hashedCopy
	hostChanged bool // the host has sent other content than it had got or sent
	tallies     []*tally
}

// tally is what the hashes have shown of one site's copies in one direction at a place.
// Whether those that brought nothing new are waste depends on the others, so they are reported together.
type tally struct {
	first  hashedCopy
	copies uint64
	wasted [2]work // of the kinds in hashKinds
	// unjudged counts the copies that came too early to be of such a kind.
	unjudged [2]uint64
}

var hashKinds = [2]Kind{DuplicateTransfer, RoundTrip}

func (h *history) tallyOf(copied hashedCopy) *tally {
	for _, t := range h.tallies {
		if t.first.key == copied.key && t.first.direction == copied.direction && t.first.selected == copied.selected {
			return t
		}
	}
	h.tallies = append(h.tallies, &tally{first: copied})
	return h.tallies[len(h.tallies)-1]
}

func (t *tally) waste(i int, copied *work) {
	if t.wasted[i].count == 0 {
		t.wasted[i] = *copied
	} else {
		t.wasted[i].add(copied)
	}
}

// reportHistory takes a history that ends.
func (d *Detector) reportHistory(h *history) {
	for _, t := range h.tallies {
		for i, kind := range hashKinds {
			w := &t.wasted[i]
			cause := Plain
			switch needed := t.copies - t.unjudged[i] - w.count; {
			case w.count == 0:
				continue
			case needed > w.count:
				cause = Seldom
			case needed > 0:
				cause = Mostly
			}
			if part := d.report(kind, w, cause); part != nil {
				part.Repeats += w.count
				part.Copies += t.copies
			}
		}
	}
}

// forgetContents ends all histories, in an order that is the same in every reading.
func (d *Detector) forgetContents() {
	for _, h := range d.contents.inOrder {
		d.reportHistory(h)
	}
	clear(d.contents.last)
	d.contents.onHost = hostContents{}
	d.contents.inOrder = nil
}

// fetch is a copy from the device since which nothing there has changed, as far as omptel sees.
type fetch struct {
	host, bytes uint64
	block       uint64 // its id, or 0
}

func newContents() contents {
	return contents{awaited: map[uint64]hashedCopy{}, last: map[place]*history{}}
}

func placeOf(s *model.Span) place {
	p := place{device: s.Device, host: s.Host, size: s.Bytes}
	if s.Region == nil {
		p.address = s.Address
	}
	return p
}

func (c *contents) hostChanged(b *block) bool {
	if len(c.last) == 0 {
		return false
	}
	h := c.last[place{device: b.Device, host: b.Host, size: b.Bytes}]
	return h != nil && h.hostChanged
}

// followContent takes a copy. Its hash, if it has one, comes later, to content.
func (d *Detector) followContent(v *device, s *model.Span, w *work) {
	c := &d.contents
	if s.Has(model.Hashed) {
		if len(c.awaited) >= maxKeys {
			clear(c.awaited)
		}
		c.awaited[s.ID] = hashedCopy{w.keep(), placeOf(s), s.Direction}
	} else if len(c.inOrder) > 0 {
		delete(c.last, placeOf(s))
		c.onHost.forget(s.Extent())
		w.block.note(Uncompared)
	}
	if s.Direction != model.DeviceToHost {
		v.fetched = v.fetched[:0]
	} else if !s.Has(model.Hashed|model.Concurrent) && s.Region != nil {
		d.fetchAgain(v, s, w)
	}
}

// fetchAgain needs no hash: without a kernel, a second copy from the device brings the same bytes.
func (d *Detector) fetchAgain(v *device, s *model.Span, w *work) {
	const most = 256
	this := fetch{host: s.Host, bytes: s.Bytes}
	if w.block != nil {
		this.block = w.block.ID
	}
	covers := func(f fetch) bool {
		return f.block == this.block && s.Host >= f.host && s.Host+s.Bytes <= f.host+f.bytes
	}
	switch {
	case w.block != nil && w.block.exposed:
	case slices.ContainsFunc(v.fetched, covers):
		cause := NoKernelBetween
		if !shimSaw(s) || d.pointersTaken {
			cause = Unseen
		}
		d.report(DuplicateTransfer, w, cause)
	case len(v.fetched) < most:
		v.fetched = append(v.fetched, this)
	}
}

// content takes the hash of a copy, and compares it with that of the last copy at the same place.
func (d *Detector) content(s *model.Span) {
	c := &d.contents
	copied, ok := c.awaited[s.Parent]
	if !ok {
		return
	}
	delete(c.awaited, s.Parent)
	if len(c.inOrder) >= maxKeys {
		d.forgetContents()
		d.Forgot = true
	}
	copied.block.note(c.onHost.compare(copied, s.Hash))
	h := c.last[copied.place]
	isFirst := h == nil || !sameArray(h.last, copied)
	if isFirst {
		h = new(history)
		c.last[copied.place] = h
		c.inOrder = append(c.inOrder, h)
	}
	t := h.tallyOf(copied)
	isSame := !isFirst && h.hash == s.Hash
	isDuplicate := isSame && h.ways[copied.direction]
	isRoundTrip := isSame && h.last.direction != copied.direction
	for i, wasted := range [len(hashKinds)]bool{isDuplicate, isRoundTrip} {
		if wasted {
			t.waste(i, &copied.work)
		} else if t.copies == 0 {
			t.unjudged[i]++
		}
	}
	t.copies++
	if !isFirst && !isSame {
		clear(h.ways[:])
		h.hostChanged = h.hostChanged || copied.direction == model.HostToDevice
	}
	h.hash = s.Hash
	h.last = copied
	h.ways[copied.direction] = true
}

// sameArray reports whether two copies at one place are of one array, and not of two that had the address in turn.
// For data that goes back to the device the name is enough, since a kernel's result is seldom what another array holds.
func sameArray(a, b hashedCopy) bool {
	if a.block == nil || b.block == nil || a.block.OwnKey.SiteIndex == b.block.OwnKey.SiteIndex {
		return true
	}
	sameFunction := a.key.Site.Function == b.key.Site.Function
	sameName := hoist.BaseName(a.variable) == hoist.BaseName(b.variable)
	if a.direction == model.DeviceToHost && b.direction == model.HostToDevice {
		return sameName
	}
	return sameFunction && sameName
}
