package generated

import "slices"

// This file is about nowait. The model runs each region at once, and remembers what it touched until something waits
// for it. A later step that meets it is a missing wait where a rule says so, and otherwise a race that no test can use.

// task is what a construct touched.
type task struct {
	step         int
	depend       bool
	arrays       []*Array
	changedTable map[*Array]bool // it mapped or unmapped them
	copied       map[place]bool  // host elements, copied either way. True if that brought a new value
	used         map[place]bool  // device elements. True if it wrote them
}

// place is an element on one side.
type place struct {
	array       *Array
	index, side int
}

// schedule does the waiting that a step begins with, and makes its task.
func (m *model) schedule(step Step) {
	if step.Op == Taskwait && !step.Depend {
		m.pending = nil
	} else if step.Depend && !step.Nowait {
		m.pending = slices.DeleteFunc(m.pending, func(t *task) bool { return t.depend })
	}
	m.running = nil
	if step.Op == Host {
		return
	}
	m.running = &task{m.at.Step, step.Depend, step.arrays(), map[*Array]bool{}, map[place]bool{}, map[place]bool{}}
	for _, a := range m.running.arrays {
		for _, other := range m.unordered(a) {
			if other.changedTable[a] || step.Op != Kernel && step.Op != Update {
				m.reject(errRace)
			}
		}
	}
	if step.Nowait {
		m.pending = append(m.pending, m.running)
	}
}

// endGroup waits for the tasks made since a step, and so for those that they depend on.
func (m *model) endGroup(begin int) {
	chained := slices.ContainsFunc(m.pending, func(t *task) bool { return t.step > begin && t.depend })
	m.pending = slices.DeleteFunc(m.pending, func(t *task) bool { return t.step > begin || chained && t.depend })
}

// unordered lists the tasks on an array that may run at the same time as the current step.
func (m *model) unordered(a *Array) []*task {
	return slices.DeleteFunc(slices.Clone(m.pending), func(t *task) bool {
		chained := t.depend && m.running != nil && m.running.depend
		return t == m.running || chained || !slices.Contains(t.arrays, a)
	})
}

func (m *model) inFlight(a *Array) bool { return len(m.unordered(a)) > 0 }

// race rejects a scenario that is right so far. What follows a mistake is cut off, and need only be harmless.
func (m *model) race() {
	if m.Mistake == nil {
		m.reject(errRace)
	}
}

func (m *model) changeTable(a *Array) {
	if m.inFlight(a) {
		m.reject(errRace)
	}
	m.running.changedTable[a] = true
}

// copyOnHost notes the host's end of a copy.
func (m *model) copyOnHost(a *Array, i int, bringsNew bool) {
	p := place{a, i, host}
	for _, other := range m.unordered(a) {
		if _, copied := other.copied[p]; copied {
			m.reject(errRace)
		}
	}
	m.running.copied[p] = m.running.copied[p] || bringsNew
}

// useOnDevice notes a kernel's access, or the device's end of a copy.
func (m *model) useOnDevice(copied *mapping, i int, writes bool) {
	p := place{copied.Array, i, copied.device}
	for _, other := range m.unordered(p.array) {
		if other.used[p] {
			m.report(MissingWait, Section{p.array, i, i + 1}, nil)
		} else if other.meets(p, writes) {
			m.race()
		}
	}
	m.running.used[p] = m.running.used[p] || writes
}

// meets reports whether the task used the same element on any device, and one of the two uses is a write.
func (t *task) meets(p place, writes bool) bool {
	for p.side = range maxDevices {
		if wrote, used := t.used[p]; used && (wrote || writes) {
			return true
		}
	}
	return false
}

// checkHostWaited looks at the host's access to an element that a nowait region may still be using.
func (m *model) checkHostWaited(access Access, i int) {
	p, writes := place{access.Array, i, host}, access.Value != 0
	e := m.elements[p.array][i]
	wrongAnyway := !writes && e.onHost != e.latest // a wait would not mend this read
	for _, other := range m.unordered(p.array) {
		broughtNew, copied := other.copied[p]
		switch {
		case wrongAnyway && (copied || other.meets(p, false)):
			m.race()
		case broughtNew || copied && writes:
			m.report(MissingWait, Section{p.array, i, i + 1}, nil)
		case writes && other.meets(p, true):
			m.race()
		}
	}
}
