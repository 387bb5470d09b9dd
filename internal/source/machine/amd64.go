package machine

import (
	"bytes"
	"encoding/binary"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// amd64 is x86-64 with the System V calling convention.
type amd64 struct{}

var (
	amd64Arguments   = []x86asm.Reg{x86asm.RDI, x86asm.RSI, x86asm.RDX, x86asm.RCX, x86asm.R8, x86asm.R9}
	amd64CalleeSaved = []x86asm.Reg{x86asm.RBX, x86asm.RBP, x86asm.R12, x86asm.R13, x86asm.R14, x86asm.R15}
	// amd64FrameBases are the registers through which compilers find stack slots.
	amd64FrameBases = []x86asm.Reg{x86asm.RSP, x86asm.RBP, x86asm.RBX}
)

func (a amd64) decode(code []byte, address uint64) []instruction {
	const usualSize = 4
	list := make([]instruction, 0, len(code)/usualSize)
	var previous instruction
	for len(code) > 0 {
		in := a.decodeOne(code, address)
		// A switch adds an offset from its table to the table's address, and jumps to the sum.
		addedTo := x86asm.Op(previous.opcode) == x86asm.ADD && previous.to == in.to
		if in.flow == jumps && in.to.kind == inRegister && addedTo {
			in.flow = switches
		}
		list = append(list, in)
		previous = in
		code = code[in.size:]
		address = in.end()
	}
	return list
}

func (a amd64) decodeOne(code []byte, address uint64) instruction {
	in := instruction{address: address}
	if size := a.misreadSize(code); size > 0 {
		in.size = uint8(size)
		return in
	}
	decoded, err := x86asm.Decode(code, 64)
	if err != nil || decoded.Op == 0 {
		in.size = uint8(a.unknownSize(code))
		return in
	}
	in.size = uint8(decoded.Len)
	in.opcode = uint32(decoded.Op)
	in.to = a.operand(decoded.Args[0], in.end())
	in.from = a.operand(decoded.Args[1], in.end())
	in.flow = a.flow(decoded.Op, decoded.Args[0])
	return in
}

// amd64Misread has the instructions whose size x86asm gets wrong. It does not know the first,
// and takes the byte after the others for an operand.
var amd64Misread = [][]byte{
	{0xf3, 0x0f, 0x1e, 0xfa}, // endbr64
	{0xc5, 0xf8, 0x77},       // vzeroupper
	{0xc5, 0xfc, 0x77},       // vzeroall
}

// misreadSize is the size of the instruction that code begins with, if that is one of amd64Misread, or else 0.
func (amd64) misreadSize(code []byte) int {
	for _, encoding := range amd64Misread {
		if bytes.HasPrefix(code, encoding) {
			return len(encoding)
		}
	}
	return 0
}

// unknownSize is how far to step over what x86asm does not know. That is one byte, except for a VEX or EVEX prefix:
// new extensions such as AMX and AVX512-FP16 have those, and encode their operands as any mov does.
func (amd64) unknownSize(code []byte) int {
	const vex, evex, mov, mapWithImmediate = 0xc4, 0x62, 0x8b, 3
	var padded [16]byte
	copy(padded[:], code)
	var opcodeAt int
	switch padded[0] {
	case vex:
		opcodeAt = 3
	case evex:
		opcodeAt = 4
	default:
		return 1
	}
	padded[opcodeAt] = mov
	asMove, _ := x86asm.Decode(padded[opcodeAt:], 64)
	size := opcodeAt + asMove.Len
	if opcodeMap := padded[1] & 7; opcodeMap == mapWithImmediate {
		size++
	}
	return min(size, len(code))
}

func (amd64) flow(op x86asm.Op, first x86asm.Arg) flow {
	_, hasTarget := first.(x86asm.Rel)
	switch {
	case op == x86asm.CALL:
		return calls
	case op == x86asm.JMP:
		return jumps
	case op == x86asm.RET, op == x86asm.UD2:
		return stops
	case hasTarget:
		return branches
	}
	return goesOn
}

// operand converts an argument of the instruction that ends at next.
func (a amd64) operand(arg x86asm.Arg, next uint64) operand {
	switch arg := arg.(type) {
	case x86asm.Reg:
		if arg >= x86asm.EAX && arg <= x86asm.R15L { // a write of the lower half sets the whole register
			arg += x86asm.RAX - x86asm.EAX
		}
		return a.register(arg)
	case x86asm.Imm:
		return operand{kind: constant, value: int64(arg)}
	case x86asm.Rel:
		return operand{kind: constant, value: int64(next) + int64(arg)}
	case x86asm.Mem:
		displacement := int64(int32(arg.Disp))
		switch {
		case arg.Index != 0 || arg.Segment != 0:
			return operand{}
		case arg.Base == x86asm.RIP:
			return operand{kind: inGlobal, value: int64(next) + displacement}
		case slices.Contains(amd64FrameBases, arg.Base):
			return operand{kind: inSlot, register: uint16(arg.Base), value: displacement}
		}
	}
	return operand{}
}

func (amd64) register(r x86asm.Reg) operand { return operand{kind: inRegister, register: uint16(r)} }

func (a amd64) argument(position int) operand { return a.register(amd64Arguments[position]) }

func (a amd64) origin(in *instruction, place operand) operand {
	op := x86asm.Op(in.opcode)
	if place.kind == inSlot && x86asm.Reg(place.register) == x86asm.RSP {
		if op == x86asm.PUSH && place.value == 0 {
			return in.to
		}
		if change, moves := a.stackChange(in); moves {
			place.value += change
			return place
		}
	}
	callerSaved := place.kind == inRegister && !slices.Contains(amd64CalleeSaved, x86asm.Reg(place.register))
	onlyReads := op == x86asm.CALL || op == x86asm.PUSH || op == x86asm.CMP || op == x86asm.TEST
	switch {
	case op == x86asm.CALL && callerSaved:
		return operand{}
	case in.to != place || onlyReads:
		return place
	case op == x86asm.MOV:
		return in.from
	case op == x86asm.LEA && in.from.kind == inGlobal:
		return operand{kind: constant, value: in.from.value}
	}
	return operand{}
}

// stackChange is what an instruction adds to the stack pointer, if that is a constant.
func (a amd64) stackChange(in *instruction) (change int64, moves bool) {
	byConstant := in.to == a.register(x86asm.RSP) && in.from.kind == constant
	switch op := x86asm.Op(in.opcode); {
	case op == x86asm.PUSH:
		return -8, true
	case op == x86asm.POP:
		return 8, true
	case op == x86asm.SUB && byConstant:
		return -in.from.value, true
	case op == x86asm.ADD && byConstant:
		return in.from.value, true
	}
	return 0, false
}

func (amd64) stubPointer(stub []instruction) operand {
	for _, in := range stub {
		if in.flow == jumps && in.to.kind == inGlobal {
			return in.to
		} else if in.flow == jumps || in.flow == switches {
			break
		}
	}
	return operand{}
}

// references looks for four bytes that are the address, or the distance to it from their own end.
func (amd64) references(code []byte, start, address uint64, fixedAddress bool) (places []uint64) {
	const size = 4
	for at := 0; at+size <= len(code); at++ {
		place := start + uint64(at)
		value := binary.LittleEndian.Uint32(code[at:])
		if value == uint32(address-place-size) || fixedAddress && value == uint32(address) {
			places = append(places, place)
		}
	}
	return places
}
