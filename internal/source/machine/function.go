package machine

import (
	"cmp"
	"math"
	"slices"
)

// largestFunction is how many bytes of code are decoded at most.
const largestFunction = 4 << 20

// function is decoded code, with its control flow. Its instructions are named by their indexes.
type function struct {
	code          *Code
	start         uint64
	instructions  []instruction
	jumpsTo       map[uint64][]int // the direct jumps, by their targets
	computedJumps []int

	scratch []int // holds the result of predecessors
	cycles  cycles
}

// functionAt decodes the function around an address. It returns nil if it cannot.
func (c *Code) functionAt(address uint64) *function {
	start, end, found := c.image.FunctionBounds(address)
	if c.architecture == nil || !found || end-start > largestFunction {
		return nil
	}
	for _, known := range []*function{c.latest, c.largest} {
		if known != nil && known.start == start {
			return known
		}
	}
	f := &function{code: c, start: start, instructions: c.decode(start, end-start), jumpsTo: map[uint64][]int{}}
	for i, in := range f.instructions {
		switch {
		case in.isDirectJump():
			target := uint64(in.to.value)
			f.jumpsTo[target] = append(f.jumpsTo[target], i)
		case in.isComputedJump():
			f.computedJumps = append(f.computedJumps, i)
		}
	}
	c.latest = f
	if c.largest == nil || len(f.instructions) > len(c.largest.instructions) {
		c.largest = f
	}
	return f
}

func (c *Code) decode(start, size uint64) []instruction {
	return c.architecture.decode(c.image.Read(start, int(size)), start)
}

// endingAt finds the instruction whose last byte is just before an address.
func (f *function) endingAt(address uint64) (index int, found bool) {
	return slices.BinarySearchFunc(f.instructions, address, func(in instruction, address uint64) int {
		return cmp.Compare(in.end(), address)
	})
}

func (f *function) call(i int) Call {
	in := &f.instructions[i]
	target := f.code.calleeOf(in.to).Target
	if in.to.kind == inRegister { // with -fno-plt, the register may be loaded from the GOT
		target.Import = f.valueBefore(i, in.to, true).symbol
	}
	return Call{Target: target, ReturnAddress: in.end(), function: f, index: i}
}

// predecessors lists the instructions that can run just before one. The list lasts until the next call.
// An instruction that nothing else leads to is taken for a case of a switch.
func (f *function) predecessors(i int) []int {
	f.scratch = append(f.scratch[:0], f.jumpsTo[f.instructions[i].address]...)
	if i > 0 && f.instructions[i-1].fallsThrough() {
		f.scratch = append(f.scratch, i-1)
	}
	if len(f.scratch) == 0 && i > 0 {
		return f.computedJumps
	}
	return f.scratch
}

// onCycle reports whether an instruction can lead to itself. Computed jumps do not count,
// since where they lead is a guess.
func (f *function) onCycle(i int) bool {
	c := &f.cycles
	if c.order == nil {
		c.order, c.cyclic = make([]int32, len(f.instructions)), make([]bool, len(f.instructions))
	}
	if c.order[i] == 0 {
		f.findCycles(i)
	}
	return c.cyclic[i]
}

// cycles is the state of Tarjan's search for strongly connected components. It lasts
// from one question to the next, so that thousands of calls in a function cost one pass.
type cycles struct {
	order   []int32 // in which the instructions were reached, from 1; closed once their component is known
	reached int32
	open    []int // those whose component is not known yet
	cyclic  []bool
}

// findCycles searches backwards from a new instruction. It returns the lowest order among the open ones that it meets.
func (f *function) findCycles(i int) (lowest int32) {
	const closed = math.MaxInt32
	c := &f.cycles
	c.reached++
	c.order[i], lowest = c.reached, c.reached
	first := len(c.open)
	c.open = append(c.open, i)
	for _, before := range slices.Clone(f.predecessors(i)) {
		switch in := &f.instructions[before]; {
		case in.isComputedJump() || in.flow == calls && f.code.calleeOf(in.to).neverReturns:
		case c.order[before] == 0:
			lowest = min(lowest, f.findCycles(before))
		default:
			lowest = min(lowest, c.order[before])
		}
	}
	if lowest == c.order[i] {
		for _, member := range c.open[first:] {
			c.order[member], c.cyclic[member] = closed, len(c.open) > first+1
		}
		c.open = c.open[:first]
	}
	return lowest
}
