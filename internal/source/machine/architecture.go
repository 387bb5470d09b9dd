package machine

import "debug/elf"

// architectures has an entry for each kind of ELF file whose code can be read.
var architectures = map[elf.Machine]architecture{
	elf.EM_X86_64:  amd64{},
	elf.EM_AARCH64: arm64{},
}

// architecture is an instruction set and its calling convention.
type architecture interface {
	// decode turns all of some code into instructions. Bytes that it cannot read become instructions with no effect.
	decode(code []byte, address uint64) []instruction
	// argument says where a call finds its integer or pointer argument at a position from 0 to 5.
	argument(position int) operand
	// origin says where the value that is in a place after an instruction was before it.
	origin(in *instruction, place operand) operand
	// stubPointer returns the global through which an entry of the PLT jumps, if the instructions are such an entry.
	// For a stub that only leads on, it returns a constant.
	stubPointer(stub []instruction) operand
	// references lists the places in code, which lies at start, that could be taking an address.
	// fixedAddress says that the code may have it as an absolute number.
	references(code []byte, start, address uint64, fixedAddress bool) []uint64
}

// instruction is as much of one as it takes to follow jumps and values.
type instruction struct {
	address uint64
	size    uint8
	flow    flow
	opcode  uint32  // in the architecture's own numbering
	to      operand // what it writes, or where it jumps or calls
	from    operand
}

func (in *instruction) end() uint64 { return in.address + uint64(in.size) }

func (in *instruction) isDirectJump() bool {
	return (in.flow == jumps || in.flow == branches) && in.to.kind == constant
}

// isComputedJump reports whether the instruction may lead anywhere in its function, as that of a switch does.
func (in *instruction) isComputedJump() bool {
	return in.flow == switches || in.flow == jumps && in.to.kind != constant && in.to.kind != inGlobal
}

func (in *instruction) fallsThrough() bool {
	return in.flow == goesOn || in.flow == calls || in.flow == branches
}

// flow says what runs after an instruction.
type flow uint8

const (
	goesOn   flow = iota // the next instruction
	calls                // a function, and then the next instruction
	branches             // the target or the next instruction
	jumps                // the target
	switches             // a case of a switch, which is known to be in the same function
	stops                // nothing in this function, as after a return or a trap
)

// operand is a constant, or a place that holds a value. The zero value is one that is not followed.
type operand struct {
	kind     operandKind
	register uint16 // in the architecture's own numbering; for a place in memory, its base
	value    int64  // a constant, a global's address, or the displacement from a base
	plus     int64  // in an origin, what the instruction adds to the place's value
}

type operandKind uint8

const (
	unknown operandKind = iota
	inRegister
	inSlot // of the stack
	inGlobal
	pointedTo // by a register, which is a global if that register holds a constant
	constant
)
