package generated

import (
	"errors"
	"slices"
)

// Kind is a kind of mistake, by its name in the report.
type Kind string

// The kinds of mistake.
const (
	StaleHostData    Kind = "stale_host_data"
	StaleDeviceData  Kind = "stale_device_data"
	UnsetDeviceData  Kind = "unset_device_data"
	LostHostWrite    Kind = "lost_host_write"
	OutOfSection     Kind = "out_of_section"
	HostPointer      Kind = "host_pointer"
	DevicePointer    Kind = "device_pointer"
	FreedWhileMapped Kind = "freed_while_mapped"
	MissingWait      Kind = "missing_wait"
)

// Kinds lists them all.
var Kinds = []Kind{
	StaleHostData, StaleDeviceData, UnsetDeviceData, LostHostWrite, OutOfSection,
	HostPointer, DevicePointer, FreedWhileMapped, MissingWait,
}

// Mistake is the first thing that a scenario does wrong.
type Mistake struct {
	Kind      Kind
	Section        // the first run of elements that are wrong in the same way
	At        Site // the access, or the step where there is none
	WrittenAt Site // the write whose value a stale or lost read should have got, or Nowhere
	holder    int  // the side of that write
}

// Needed is what an ideal run copies of an array, in bytes.
type Needed struct{ H2D, D2H int }

// Verdict is what the model says of a scenario.
type Verdict struct {
	Mistake *Mistake // nil for a right scenario
	// Needed is for a right scenario. It lacks buffers and the arrays copied to or from them, which have no rule.
	Needed map[*Array]Needed
}

// The reasons why a scenario is of no use as a test.
var (
	errUnsafe = errors.New("the runtime could abort, or memory be corrupted")
	errRace   = errors.New("the outcome depends on when a nowait region runs")
	errNoRule = errors.New("no rule, or more than one, says what to report")
)

// host is the side that is no device.
const host = -1

// model is the state of a scenario after some of its steps.
type model struct {
	Verdict
	err      error
	at       Site
	elements map[*Array][]element
	mappings []*mapping
	freed    map[*Array]bool
	blocks   []block // those that are open, outermost first
	pending  []*task // the nowait regions that nothing has waited for
	running  *task   // the current step, unless the host does it
}

// block is an open target data region or taskgroup.
type block struct {
	Step
	begin int
}

// Judge runs a scenario in the model. An error means that it cannot serve as a test.
func Judge(s Scenario) (Verdict, error) {
	m := run(s)
	return m.Verdict, m.err
}

func run(s Scenario) *model {
	m := &model{elements: map[*Array][]element{}, freed: map[*Array]bool{}}
	m.Needed = map[*Array]Needed{}
	for _, a := range s.Arrays {
		m.declare(a)
	}
	for i, step := range s.Steps {
		m.at = Site{i, -1}
		m.schedule(step)
		m.do(step)
		if m.err != nil {
			break
		}
	}
	return m
}

func (m *model) do(step Step) {
	for _, a := range step.arrays() {
		if m.freed[a] && step.Op != Exit {
			m.reject(errUnsafe)
		}
	}
	switch step.Op {
	case Host:
		m.at.Access = 0
		m.hostAccess(step.Device, step.Accesses[0])
	case Kernel:
		m.kernel(step)
		if step.Twice {
			m.secondPass(step)
		}
	case BeginData:
		m.blocks = append(m.blocks, block{step, m.at.Step})
		m.enter(step.Device, step.Maps)
	case EndData:
		m.blocks = m.blocks[:len(m.blocks)-1]
		m.exit(step.Device, step.Maps)
	case Enter:
		m.enter(step.Device, step.Maps)
	case Exit:
		m.exit(step.Device, step.Maps)
	case Update, Memcpy:
		m.update(step)
	case BufferCopy:
		m.bufferCopy(step.Maps[0], step.Buffer)
	case Associate:
		m.associate(step.Device, step.Maps[0].Section)
	case Disassociate:
		m.disassociate(step.Device, step.Maps[0].Section)
	case Free:
		m.free(step.Maps[0].Array)
	case BeginGroup:
		m.blocks = append(m.blocks, block{step, m.at.Step})
	case EndGroup:
		m.endGroup(m.blocks[len(m.blocks)-1].begin)
		m.blocks = m.blocks[:len(m.blocks)-1]
	case Return:
		m.endFrame()
	}
}

// arrays lists the arrays that a step names, some perhaps twice.
func (s Step) arrays() (arrays []*Array) {
	for _, clause := range s.Maps {
		arrays = append(arrays, clause.Array)
	}
	for _, access := range s.Accesses {
		arrays = append(arrays, access.Array)
	}
	if s.Buffer != nil {
		arrays = append(arrays, s.Buffer)
	}
	return arrays
}

// reject keeps the first reason against the scenario.
func (m *model) reject(reason error) {
	if m.err == nil {
		m.err = reason
	}
}

// report keeps the first mistake, and extends it over the next elements if they are wrong in the same way.
func (m *model) report(kind Kind, s Section, missed *value) {
	found := Mistake{Kind: kind, Section: s, At: m.at, WrittenAt: Nowhere, holder: host}
	if missed != nil {
		found.WrittenAt, found.holder = missed.site, missed.side
	}
	first := m.Mistake
	if first == nil {
		m.Mistake = &found
	} else if first.Kind == kind && first.At == m.at && first.WrittenAt == found.WrittenAt && first.Hi == s.Lo {
		first.Hi = s.Hi
	}
}

func (m *model) hostAccess(device int, access Access) {
	switch {
	case access.Array.Storage == Buffer:
		m.report(DevicePointer, access.Section, nil)
	case access.Via == MappedPointer:
		if m.find(device, access.Section) == nil {
			m.reject(errUnsafe)
		}
		m.report(DevicePointer, access.Section, nil)
	default:
		for i := access.Lo; i < access.Hi; i++ {
			m.checkHostWaited(access, i)
			m.touch(access, i, nil)
		}
		return
	}
	if m.inFlight(access.Array) {
		m.reject(errRace)
	}
}

func (m *model) kernel(step Step) {
	maps := m.withImplicitMaps(step)
	m.enter(step.Device, maps)
	for n, access := range step.Accesses {
		m.at.Access = n
		m.kernelAccess(step.Device, maps, access)
	}
	m.at.Access = -1
	m.exit(step.Device, maps)
}

// secondPass repeats a kernel. A scenario cannot end inside a loop, so this pass must not be the first to go wrong.
func (m *model) secondPass(step Step) {
	wasRight := m.Mistake == nil
	m.kernel(step)
	if step.Nowait || wasRight && m.Mistake != nil {
		m.reject(errNoRule)
	}
}

// withImplicitMaps adds tofrom for each array that a kernel uses without a clause, unless it is a pointer.
func (m *model) withImplicitMaps(step Step) []Map {
	maps := slices.Clone(step.Maps)
	for _, access := range step.Accesses {
		a := access.Array
		if clauseFor(maps, a) < 0 && (a.Storage == Stack || a.Storage == Static) {
			maps = append(maps, Map{Section: whole(a), Type: ToFrom})
		}
	}
	return maps
}

// clauseFor is the index of an array's clause, or -1.
func clauseFor(maps []Map, a *Array) int {
	return slices.IndexFunc(maps, func(clause Map) bool { return clause.Array == a })
}

func (m *model) kernelAccess(device int, maps []Map, access Access) {
	a := access.Array
	key := Section{a, 0, 1} // without a clause, the runtime looks a pointer up by what it points to
	if n := clauseFor(maps, a); n >= 0 {
		key = maps[n].Section
	}
	copied := m.find(device, key)
	if copied == nil {
		if a.Storage != Heap || m.mapped(device, a) || m.inFlight(a) {
			m.reject(errNoRule)
		}
		m.report(HostPointer, access.Section, nil)
		return
	}
	for i := access.Lo; i < access.Hi; i++ {
		if one := (Section{a, i, i + 1}); !copied.contains(one) {
			m.outside(copied, access, one)
			continue
		}
		m.useOnDevice(copied, i, access.Value != 0)
		m.touch(access, i, copied)
	}
}

// outside reports an element that a kernel's mapping lacks. A write there, or a distant read, could do harm.
func (m *model) outside(copied *mapping, access Access, one Section) {
	const reach = 2
	if m.Mistake == nil && (access.Value != 0 || one.Lo < copied.Lo-reach || one.Hi > copied.Hi+reach) {
		m.reject(errUnsafe)
	}
	if m.Mistake == nil {
		m.report(OutOfSection, one, nil)
	}
}
