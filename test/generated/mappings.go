package generated

import "slices"

// This file is OpenMP's table of what is mapped: sections, reference counts, and which clauses copy.

// maxDevices is the most that a scenario uses.
const maxDevices = 3

// mapping is a section's copy on a device.
type mapping struct {
	Section
	device     int
	references int
	permanent  bool     // no directive unmaps it: declare target, a buffer, or associated memory
	madeBy     int      // the step
	values     []*value // by the index in the array
}

func (m *model) newMapping(device int, s Section) *mapping {
	made := &mapping{Section: s, device: device, madeBy: m.at.Step, values: make([]*value, s.Array.Len)}
	m.mappings = append(m.mappings, made)
	return made
}

// declare gives an array its first values. The devices have those of a declare target variable too.
func (m *model) declare(a *Array) {
	m.elements[a] = make([]element, a.Len)
	if a.Storage == Buffer {
		m.newMapping(a.Device, whole(a)).permanent = true
		return
	}
	m.Needed[a] = Needed{}
	zero := &value{site: Nowhere, side: host}
	for i := range a.Len {
		m.elements[a][i] = element{latest: zero, onHost: zero, ideal: only(host)}
	}
	if a.Storage != DeclareTarget {
		return
	}
	for device := range maxDevices {
		made := m.newMapping(device, whole(a))
		made.permanent = true
		made.values = slices.Repeat([]*value{zero}, a.Len)
		for i := range a.Len {
			m.elements[a][i].ideal |= only(device)
		}
	}
}

// find returns the mapping that holds a section, or nil. The runtime aborts if one holds only a part of it.
func (m *model) find(device int, s Section) *mapping {
	for _, copied := range m.mappings {
		if copied.device == device && copied.overlaps(s) {
			if !copied.contains(s) {
				m.reject(errUnsafe)
				return nil
			}
			return copied
		}
	}
	return nil
}

// mappingsOf lists an array's mappings on all devices.
func (m *model) mappingsOf(a *Array) []*mapping {
	return slices.DeleteFunc(slices.Clone(m.mappings), func(copied *mapping) bool { return copied.Array != a })
}

func (m *model) mapped(device int, a *Array) bool {
	return slices.ContainsFunc(m.mappingsOf(a), func(copied *mapping) bool { return copied.device == device })
}

func (m *model) enter(device int, maps []Map) {
	for _, clause := range maps {
		copied := m.find(device, clause.Section)
		isNew := copied == nil
		if isNew {
			m.changeTable(clause.Array)
			copied = m.newMapping(device, clause.Section)
		}
		copied.references++
		if clause.Hi > clause.Array.Len {
			m.exceed(clause)
		} else if clause.Type.copiesIn() && (isNew || clause.Always) {
			m.copyIn(copied, clause.Section)
		}
	}
}

// exceed reports a section that is longer than its array.
func (m *model) exceed(clause Map) {
	if clause.Array.Storage != Heap || clause.Type.copiesOut() {
		m.reject(errUnsafe)
	}
	m.report(OutOfSection, clause.Section, nil)
}

func (m *model) exit(device int, maps []Map) {
	for _, clause := range maps {
		copied := m.find(device, clause.Section)
		if copied == nil {
			continue
		}
		copied.references--
		isLast := !copied.permanent && (copied.references == 0 || clause.Type == Delete)
		if clause.Type.copiesOut() && (isLast || clause.Always) {
			m.copyOut(copied, clause.Section)
		}
		if isLast {
			m.unmap(copied)
		}
	}
}

func (m *model) unmap(copied *mapping) {
	m.changeTable(copied.Array)
	m.drop(copied)
	m.mappings = slices.DeleteFunc(m.mappings, func(other *mapping) bool { return other == copied })
}

// update does a target update, which ignores what is not mapped, or an omp_target_memcpy, which cannot.
func (m *model) update(step Step) {
	for _, clause := range step.Maps {
		copied := m.find(step.Device, clause.Section)
		switch {
		case copied == nil && step.Op == Memcpy:
			m.reject(errUnsafe)
		case copied == nil:
		case clause.Type == To:
			m.copyIn(copied, clause.Section)
		default:
			m.copyOut(copied, clause.Section)
		}
	}
}

func (m *model) associate(device int, s Section) {
	if m.mapped(device, s.Array) {
		m.reject(errUnsafe)
	}
	m.changeTable(s.Array)
	m.newMapping(device, s).permanent = true
}

func (m *model) disassociate(device int, s Section) {
	copied := m.find(device, s)
	if copied == nil || !copied.permanent || copied.Section != s || m.inRegion(s.Array) {
		m.reject(errUnsafe)
		return
	}
	m.unmap(copied)
}

// inRegion reports whether an open target data region names the array.
func (m *model) inRegion(a *Array) bool {
	return slices.ContainsFunc(m.blocks, func(b block) bool { return clauseFor(b.Maps, a) >= 0 })
}

func (m *model) free(a *Array) {
	m.freed[a] = true
	left := m.mappingsOf(a)
	switch {
	case m.inFlight(a) || m.inRegion(a):
		m.reject(errUnsafe)
	case a.Storage == Buffer:
		m.unmap(left[0])
	case len(left) == 1 && !left[0].permanent:
		m.report(FreedWhileMapped, left[0].Section, nil)
	case len(left) > 0:
		m.reject(errNoRule) // one finding or several
	}
}

// endFrame is the return from the scenario's function. One mapping of a stack array may outlive it, and no other.
func (m *model) endFrame() {
	left := m.leftOver()
	if len(left) > 1 || len(left) == 1 && left[0].Array.Storage != Stack {
		m.reject(errUnsafe)
	} else if len(left) == 1 {
		m.free(left[0].Array)
	}
}

// leftOver lists the mappings that the scenario has yet to end.
func (m *model) leftOver() []*mapping {
	return slices.DeleteFunc(slices.Clone(m.mappings), func(copied *mapping) bool {
		return copied.Array.Storage == DeclareTarget || copied.Array.Storage == Buffer
	})
}
