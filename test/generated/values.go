package generated

// This file follows values. Each write makes a new one, copies carry it about, and a read is right if it gets the
// latest. If it does not, what became of the latest says which mistake that is.

// value is what one write stored. Memory that nothing set holds nil.
type value struct {
	site Site
	side int
}

// element is the state of one element of an array. Its values on devices are in the mappings.
type element struct {
	latest, onHost *value
	fate           fate
	fateStep       int   // the step that dropped the latest value
	fateDevice     int   // the device on which a copy overwrote it
	ideal          sides // who has the latest value in the ideal run
}

// fate is what became of an element's latest value.
type fate int

const (
	intact      fate = iota
	dropped          // it was only on a device, and was unmapped
	overwritten      // a copy put an older value in its place
	restorable       // the same, on a device, and by a copy that may be a deliberate restore
	muddled          // more than one of the rules applies
)

// sides is a set of the host and devices.
type sides uint

func only(side int) sides { return 1 << (side - host) }

func (e *element) suffer(f fate) {
	if e.fate != intact {
		f = muddled
	}
	e.fate = f
}

// touch reads or writes an element in a mapping, or with nil on the host.
func (m *model) touch(access Access, i int, copied *mapping) {
	e := &m.elements[access.Array][i]
	side, cell := host, &e.onHost
	if copied != nil {
		side, cell = copied.device, &copied.values[i]
	}
	if access.Value != 0 {
		*cell = &value{m.at, side}
		*e = element{latest: *cell, onHost: e.onHost, ideal: only(side)}
		return
	}
	one := Section{access.Array, i, i + 1}
	switch {
	case *cell == nil && access.Via == Library && access.Array.Size < 8: // these may be taken for padding
		m.reject(errNoRule)
	case *cell == nil:
		m.report(UnsetDeviceData, one, nil)
	case *cell == e.latest:
		m.need(access.Array, e, side)
	case e.isRestoredIn(copied, *cell):
		*e = element{latest: e.onHost, onHost: e.onHost, ideal: only(host)}
		m.need(access.Array, e, side)
	default:
		kind, known := e.oldRead(copied, *cell)
		if !known && m.Mistake == nil {
			m.reject(errNoRule)
		}
		if known {
			m.report(kind, one, e.latest)
		}
	}
}

// isRestoredIn reports whether a kernel gets the host's older value on purpose: from a copy over a kernel's value, or
// in a loop whose one directive both drops the value and maps the array again.
func (e *element) isRestoredIn(copied *mapping, got *value) bool {
	if copied == nil || got != e.onHost {
		return false
	}
	return e.fate == restorable && e.fateDevice == copied.device || e.fate == dropped && e.fateStep == copied.madeBy
}

// oldRead names the mistake of a read that got a value other than the latest.
func (e *element) oldRead(copied *mapping, got *value) (kind Kind, known bool) {
	onHost := copied == nil
	switch e.fate {
	case intact:
		if onHost {
			return StaleHostData, true
		}
		return StaleDeviceData, e.latest.side != copied.device
	case dropped:
		return StaleHostData, onHost || got == e.onHost && copied.madeBy > e.fateStep
	case overwritten:
		return LostHostWrite, got == e.onHost
	case restorable:
		return LostHostWrite, onHost
	}
	return "", false
}

// need counts the copy that the ideal run makes for a read. One from another device counts as a copy to the reader.
func (m *model) need(a *Array, e *element, side int) {
	needed, counted := m.Needed[a]
	if !counted || e.ideal&only(side) != 0 {
		return
	}
	if side == host {
		needed.D2H += a.Size
	} else {
		needed.H2D += a.Size
	}
	e.ideal |= only(side)
	m.Needed[a] = needed
}

func (m *model) copyIn(copied *mapping, s Section) {
	elements := m.elements[s.Array]
	loss := restorable
	for i := s.Lo; i < s.Hi; i++ {
		if e := elements[i]; e.onHost == e.latest && e.onHost != copied.values[i] {
			if e.latest.side == host && copied.values[i] != nil {
				loss = overwritten // the copy is there for the host's change, and so is no restore
				break
			}
			loss = muddled // it brings something new, which is not plainly a change of the host's
		}
	}
	for i := s.Lo; i < s.Hi; i++ {
		e := &elements[i]
		m.copyOnHost(s.Array, i, false)
		m.useOnDevice(copied, i, true)
		if copied.values[i] == e.latest && e.onHost != e.latest {
			e.suffer(loss)
			e.fateDevice = copied.device
		}
		copied.values[i] = e.onHost
	}
}

func (m *model) copyOut(copied *mapping, s Section) {
	for i := s.Lo; i < s.Hi; i++ {
		e, carried := &m.elements[s.Array][i], copied.values[i]
		m.copyOnHost(s.Array, i, carried != e.onHost)
		m.useOnDevice(copied, i, false)
		switch {
		case carried == e.latest:
			e.fate = intact
		case e.onHost == e.latest && e.latest.side == host:
			e.suffer(overwritten)
		case e.onHost == e.latest:
			e.suffer(muddled) // a kernel's value is overwritten, and may still be on its device
		}
		e.onHost = carried
	}
}

// drop notes the values that end with a mapping.
func (m *model) drop(copied *mapping) {
	for i, held := range copied.values {
		if e := &m.elements[copied.Array][i]; held == e.latest && e.onHost != e.latest {
			e.suffer(dropped)
			e.fateStep = m.at.Step
		}
	}
}

// bufferCopy reads one array and writes another. The rules do not say what is reported when its source is wrong, or
// whether it counts as a write when the host's array also has a copy on a device.
func (m *model) bufferCopy(clause Map, buffer *Array) {
	delete(m.Needed, clause.Array)
	if len(m.mappingsOf(clause.Array)) > 0 || m.inFlight(clause.Array) || m.inFlight(buffer) || m.err != nil {
		m.reject(errNoRule)
		return
	}
	wasRight := m.Mistake == nil
	onHost, inBuffer := Access{Section: clause.Section}, Access{Section: Section{buffer, clause.Lo, clause.Hi}}
	if clause.Type == To {
		inBuffer.Value = 1
	} else {
		onHost.Value = 1
	}
	for i := clause.Lo; i < clause.Hi; i++ {
		m.touch(onHost, i, nil)
		m.touch(inBuffer, i, m.mappingsOf(buffer)[0])
	}
	if wasRight && m.Mistake != nil {
		m.reject(errNoRule)
	}
}
