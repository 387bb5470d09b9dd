package generated

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Generate makes the scenarios of one program. They are right and wrong by turns, and the wrong ones take each kind of
// mistake in turn. The same seed gives the same scenarios.
func Generate(seed uint64, count int) []Scenario {
	scenarios := make([]Scenario, count)
	for i := range scenarios {
		random, name := rand.New(rand.NewPCG(seed, uint64(i))), fmt.Sprintf("s%d", i)
		if i%2 == 0 {
			scenarios[i] = right(random, name)
		} else {
			scenarios[i] = wrong(random, name, Kinds[i/2%len(Kinds)])
		}
	}
	return scenarios
}

// builder grows a scenario that is right after every step.
type builder struct {
	*rand.Rand
	Scenario
	state   *model // after the steps so far
	devices int
	writes  int
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

func right(random *rand.Rand, name string) Scenario {
	for {
		b := &builder{Rand: random, Scenario: Scenario{Name: name}, devices: pick(random, 1, 1, 2, maxDevices)}
		b.declare()
		b.state = run(b.Scenario)
		for length := 6 + b.IntN(16); len(b.Steps) < length && b.writes < SecondPass-4; {
			b.add(b.propose())
		}
		for _, a := range b.Arrays { // look at the results
			b.add(Step{Op: Host, Accesses: []Access{{Section: b.part(whole(a))}}})
		}
		s := finish(b.Scenario)
		if verdict, err := Judge(s); err == nil && verdict.Mistake == nil {
			return s
		}
	}
}

func (b *builder) declare() {
	for _, letter := range "abc"[:1+b.IntN(3)] {
		a := &Array{
			Name:    fmt.Sprintf("%s_%c", b.Name, letter),
			Storage: pick(b.Rand, Heap, Heap, Stack, Static, DeclareTarget),
			Size:    pick(b.Rand, 1, 4, 8),
			Len:     4 + b.IntN(pick(b.Rand, 8, 40)),
		}
		if letter == 'b' && b.oneIn(4) { // of the first array's shape, for copies between the two
			a.Storage, a.Device, a.Size, a.Len = Buffer, b.IntN(b.devices), b.Arrays[0].Size, b.Arrays[0].Len
		}
		b.Arrays = append(b.Arrays, a)
	}
}

// add appends a step, after the waits and updates that the model says it needs. It gives up on one that they do not
// make right, such as a read of a value that is gone.
func (b *builder) add(step Step) {
	const maxRemedies = 6
	s := b.Scenario
	before := slices.Clone(s.Steps)
	for range maxRemedies {
		s.Steps = append(slices.Clone(before), step)
		m := run(s)
		if m.err == nil && m.Mistake == nil {
			b.Scenario, b.state = s, m
			return
		}
		remedy := b.remedy(m, step)
		if remedy == nil {
			return
		}
		before = append(before, remedy...)
	}
}

// remedy returns the steps to put before one that went wrong, or nil.
func (b *builder) remedy(m *model, step Step) (steps []Step) {
	if errors.Is(m.err, errRace) || m.err == nil && m.Mistake.Kind == MissingWait {
		return []Step{{Op: Taskwait, Depend: b.oneIn(4)}}
	}
	if m.err != nil || !slices.Contains([]Kind{StaleHostData, StaleDeviceData, UnsetDeviceData}, m.Mistake.Kind) {
		return nil
	}
	if m.Mistake.holder != host {
		steps = append(steps, b.copyStep(m.Mistake.holder, m.Mistake.Section, From))
	}
	if step.Op == Kernel && m.Mistake.Array.Storage != Buffer {
		steps = append(steps, b.copyStep(step.Device, m.Mistake.Section, To))
	}
	return steps
}

// copyStep is one of the ways to copy a section that is mapped.
func (b *builder) copyStep(device int, s Section, direction MapType) Step {
	step := Step{Op: pick(b.Rand, Update, Update, Update, Memcpy, Kernel), Device: device}
	step.Maps = []Map{{Section: s, Type: direction, Always: step.Op == Kernel}}
	return step
}

// propose returns a random step, which may well be wrong.
func (b *builder) propose() Step {
	a, device := pick(b.Rand, b.Arrays...), b.IntN(b.devices)
	if a.Storage == Buffer {
		if b.oneIn(2) {
			return b.kernel(a.Device)
		}
		clause := Map{Section: b.part(whole(b.Arrays[0])), Type: pick(b.Rand, To, From)}
		return Step{Op: BufferCopy, Device: a.Device, Maps: []Map{clause}, Buffer: a}
	}
	switch n := b.IntN(100); {
	case n < 28:
		access := b.access(b.part(whole(a)))
		access.Via = pick(b.Rand, Loop, Loop, Library)
		if access.Value == 0 && b.oneIn(5) {
			access.Via = File
		}
		return Step{Op: Host, Accesses: []Access{access}}
	case n < 56:
		return b.kernel(device)
	case n < 64:
		return b.deferred(Step{Op: Enter, Device: device, Maps: b.clauses(device, To, To, Alloc)})
	case n < 70:
		return b.deferred(Step{Op: Exit, Device: device, Maps: b.clauses(device, From, From, Release, Delete)})
	case n < 77:
		return Step{Op: BeginData, Device: device, Maps: b.clauses(device, To, From, ToFrom, ToFrom, Alloc)}
	case n < 86 && b.state.mapped(device, a):
		clause := Map{Section: b.part(b.section(device, a)), Type: pick(b.Rand, To, From)}
		return b.deferred(Step{Op: Update, Device: device, Maps: []Map{clause}})
	case n == 86 || n == 87:
		return Step{Op: Associate, Device: device, Maps: []Map{{Section: b.section(device, a)}}}
	case n == 88 || n == 89:
		return Step{Op: BeginGroup}
	case n >= 90 && len(b.state.blocks) > 0:
		return b.state.blocks[len(b.state.blocks)-1].end()
	}
	return b.propose()
}

func (b block) end() Step {
	if b.Op == BeginGroup {
		return Step{Op: EndGroup}
	}
	return Step{Op: EndData, Device: b.Device, Maps: b.Maps}
}

// deferred sometimes adds nowait and depend.
func (b *builder) deferred(step Step) Step {
	step.Nowait = b.oneIn(6)
	step.Depend = (step.Nowait || len(b.state.pending) > 0) && b.oneIn(2)
	return step
}

func (b *builder) kernel(device int) Step {
	step := b.deferred(Step{Op: Kernel, Device: device, Teams: b.oneIn(4)})
	step.Twice = !step.Nowait && b.oneIn(8)
	for range 1 + b.IntN(3) {
		a := pick(b.Rand, b.Arrays...)
		s := whole(a)
		if n := clauseFor(step.Maps, a); n >= 0 {
			s = step.Maps[n].Section
		} else if a.Storage != Buffer && !slices.Contains(step.arrays(), a) && !b.oneIn(4) {
			step.Maps = append(step.Maps, b.clause(device, a, To, From, ToFrom, ToFrom, ToFrom, Alloc))
			s = step.Maps[len(step.Maps)-1].Section
		}
		step.Accesses = append(step.Accesses, b.access(b.part(s)))
	}
	return step
}

// clauses maps one or more of the arrays.
func (b *builder) clauses(device int, types ...MapType) (maps []Map) {
	for len(maps) == 0 {
		for _, a := range b.Arrays {
			if a.Storage != Buffer && b.oneIn(2) {
				maps = append(maps, b.clause(device, a, types...))
			}
		}
	}
	return maps
}

func (b *builder) clause(device int, a *Array, types ...MapType) Map {
	clause := Map{Section: b.section(device, a), Type: pick(b.Rand, types...)}
	clause.Always = (clause.Type.copiesIn() || clause.Type.copiesOut()) && b.oneIn(6)
	return clause
}

// section is what a directive names: mostly what the device has already, or else mostly the whole array.
func (b *builder) section(device int, a *Array) Section {
	s := whole(a)
	for _, copied := range b.state.mappingsOf(a) {
		if copied.device == device && !b.oneIn(8) {
			s = copied.Section
		}
	}
	if b.oneIn(2) {
		return s
	}
	return b.part(s)
}

// part is all of a section, or some of it.
func (b *builder) part(s Section) Section {
	if !b.oneIn(3) {
		s.Lo += b.IntN(s.Hi - s.Lo)
		s.Hi -= b.IntN(s.Hi - s.Lo)
	}
	return s
}

func (b *builder) access(s Section) Access {
	if b.oneIn(2) {
		return Access{Section: s}
	}
	b.writes++
	return Access{Section: s, Value: b.writes}
}

// finish ends a scenario without another access. It waits, closes the blocks, unmaps and frees.
func finish(s Scenario) Scenario {
	m := run(s)
	s.Steps = slices.Clone(s.Steps)
	returned := slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Op == Return })
	if len(m.pending) > 0 {
		s.Steps = append(s.Steps, Step{Op: Taskwait})
	}
	for _, open := range slices.Backward(m.blocks) {
		s.Steps = append(s.Steps, open.end())
	}
	for _, copied := range run(s).leftOver() {
		step := Step{Op: Exit, Device: copied.device, Maps: []Map{{Section: copied.Section, Type: Delete}}}
		if copied.permanent {
			step.Op = Disassociate
		}
		s.Steps = append(s.Steps, step)
	}
	if returned {
		return s
	}
	for _, a := range s.Arrays {
		if (a.Storage == Heap || a.Storage == Buffer) && !m.freed[a] {
			s.Steps = append(s.Steps, Step{Op: Free, Maps: []Map{{Section: whole(a)}}})
		}
	}
	s.Steps = append(s.Steps, Step{Op: Return})
	return s
}
