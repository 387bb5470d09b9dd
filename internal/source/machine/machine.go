// Package machine reads the calls in a module's machine code: what a call passes, whether it is in a loop, and
// which tail calls leave a function. It imports nothing of omptel's.
//
// Only an architecture's own file, such as amd64.go, knows its instructions and its calling convention. A new
// architecture is such a file and an entry in the table in architecture.go. The file's name must have no
// underscore before the architecture's, or Go would build it only on that kind of machine.
package machine

import (
	"debug/elf"
	"iter"
	"regexp"
)

// Image is a module as the loader would lay it out, at the addresses that its file gives.
type Image interface {
	// Read returns up to n bytes at an address.
	Read(address uint64, n int) []byte
	// Pointer returns the value that the loader leaves at an address, and the symbol that its relocation names.
	Pointer(address uint64) (value uint64, symbol string)
	// FunctionBounds finds the function around an address.
	FunctionBounds(address uint64) (start, end uint64, found bool)
	// CodeBounds finds the executable section around an address.
	CodeBounds(address uint64) (start, end uint64, found bool)
}

// Code is the machine code of one module. It answers only what it can prove, and for an architecture that it does
// not know that is nothing. It is not safe for concurrent use.
type Code struct {
	image        Image
	architecture architecture // nil if it is not known
	fixedAddress bool         // the module is not position-independent

	latest  *function // the one decoded last, since the next site is often in it too
	largest *function // its sites may alternate with those of thousands of callees
	callees map[operand]callee
}

// New returns the code of a module. The file's header chooses the architecture, so any machine can read any module.
func New(header elf.FileHeader, image Image) *Code {
	return &Code{
		image:        image,
		architecture: architectures[header.Machine],
		fixedAddress: header.Type == elf.ET_EXEC,
		callees:      map[operand]callee{},
	}
}

// Target is where a call or a jump leads. It is zero if that is a pointer which the program sets.
type Target struct {
	Address uint64 // of a direct call or jump
	Import  string // the function that the loader binds it to, through the PLT or the GOT
}

// Call is one call instruction. The zero value stands for a call of which nothing is known.
type Call struct {
	Target
	ReturnAddress uint64

	function *function
	index    int // among the function's instructions
}

// CallBefore returns the call that returns to an address.
func (c *Code) CallBefore(returnAddress uint64) Call {
	f := c.functionAt(returnAddress - 1)
	if f == nil {
		return Call{}
	}
	i, found := f.endingAt(returnAddress)
	if !found || f.instructions[i].flow != calls {
		return Call{}
	}
	return f.call(i)
}

// Argument returns the call's integer or pointer argument at a position from 0, if that is one constant on every
// path to the call, and otherwise 0. Only the first six positions can be asked for.
func (c Call) Argument(position int) uint64 {
	if c.function == nil {
		return 0
	}
	return c.function.valueBefore(c.index, c.function.code.architecture.argument(position), true).number
}

// OnCycle reports whether the code can come back to the call without leaving its function.
func (c Call) OnCycle() bool {
	return c.function != nil && c.function.onCycle(c.index)
}

// CallsThatMayPass yields the calls of each function that seems to take the address of the one at start. It looks
// only as far as the code of one source file can reach. Call.Argument tells which of them do pass the address.
func (c *Code) CallsThatMayPass(start uint64) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for _, place := range c.referencesTo(start) {
			f := c.functionAt(place)
			if f == nil {
				continue
			}
			for i, in := range f.instructions {
				if in.flow == calls && !yield(f.call(i)) {
					return
				}
			}
		}
	}
}

func (c *Code) referencesTo(address uint64) []uint64 {
	const reach = 4 << 20
	section, _, found := c.image.CodeBounds(address)
	if !found || c.architecture == nil {
		return nil
	}
	start := max(section, address-min(address, reach))
	return c.architecture.references(c.image.Read(start, 2*reach), start, address, c.fixedAddress)
}

// TailCall is a jump that leaves a function.
type TailCall struct {
	From uint64 // the jump's own address
	To   Target
}

// TailCalls lists the jumps that leave the function at start. known is false if its code was not read.
func (c *Code) TailCalls(start, size uint64) (list []TailCall, known bool) {
	if c.architecture == nil || size > largestFunction {
		return nil, false
	}
	for _, in := range c.decode(start, size) {
		staysInside := in.isDirectJump() && uint64(in.to.value)-start < size
		if (in.flow == jumps || in.flow == branches) && !staysInside {
			list = append(list, TailCall{From: in.address, To: c.calleeOf(in.to).Target})
		}
	}
	return list, true
}

// callee is what is known of the operand of a call or a jump.
type callee struct {
	Target
	neverReturns bool
}

// noReturn matches the functions after whose call the next instruction belongs to another path.
var noReturn = regexp.MustCompile(`^(_?exit|abort|__assert_fail|__stack_chk_fail|_Unwind_Resume|` +
	`__cxa_(re)?throw|_ZSt9terminatev|_ZSt\d+__throw_.*|_FortranA(Stop|ReportFatal).*)$`)

func (c *Code) calleeOf(to operand) callee {
	const stubSize = 16 // of an entry in the PLT
	found, known := c.callees[to]
	if known {
		return found
	}
	pointer := to
	for hops := 0; pointer.kind == constant && hops < 2; hops++ {
		found.Address = uint64(pointer.value)
		pointer = c.architecture.stubPointer(c.decode(found.Address, stubSize))
	}
	if pointer.kind == inGlobal {
		_, found.Import = c.image.Pointer(uint64(pointer.value))
		found.neverReturns = noReturn.MatchString(found.Import)
	}
	c.callees[to] = found
	return found
}
