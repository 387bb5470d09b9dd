package source

import (
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// This file decodes x86-64 code, as far as callsite.go needs to follow jumps and values.

// function is decoded code, and who jumps where.
type function struct {
	code     []instruction
	jumpsTo  map[uint64][]int
	indirect []int // jumps through a table
	before   []int // room for predecessors
}

type instruction struct {
	address uint64
	op      x86asm.Op
	size    uint8
	to      operand
	from    operand
}

// operand is a register, a stack slot, or a constant.
type operand struct {
	kind     operandKind
	register x86asm.Reg // also a slot's base
	value    int64      // a constant, an address, or a slot's displacement
}

type operandKind uint8

const (
	other operandKind = iota
	inRegister
	inSlot
	inGlobal
	constant
)

func decode(code []byte, address uint64) *function {
	const usualSize = 4
	f := &function{code: make([]instruction, 0, len(code)/usualSize), jumpsTo: map[uint64][]int{}}
	for len(code) > 0 {
		in, common := decodeCommon(code, address)
		if !common {
			in = decodeAny(code, address)
		}
		if in.isDirectJump() {
			f.jumpsTo[uint64(in.to.value)] = append(f.jumpsTo[uint64(in.to.value)], len(f.code))
		} else if in.op == x86asm.JMP && in.to.kind != inGlobal {
			f.indirect = append(f.indirect, len(f.code))
		}
		f.code = append(f.code, in)
		code, address = code[in.size:], address+uint64(in.size)
	}
	return f
}

func decodeAny(code []byte, address uint64) instruction {
	if n := misreadLength(code); n > 0 {
		return instruction{address: address, op: x86asm.NOP, size: uint8(n)}
	}
	inst, err := x86asm.Decode(code, 64)
	if err != nil || inst.Op == 0 {
		return instruction{address: address, size: 1}
	}
	next := address + uint64(inst.Len)
	return instruction{address, inst.Op, uint8(inst.Len), parseOperand(inst.Args[0], next), parseOperand(inst.Args[1], next)}
}

func (in instruction) isDirectJump() bool {
	if in.to.kind != constant {
		return false
	}
	name := in.op.String()
	return strings.HasPrefix(name, "J") || strings.HasPrefix(name, "LOOP") || in.op == x86asm.XBEGIN
}

// misreadLength is the length of an instruction that x86asm gets wrong or does
// not know, or 0: endbr64, and those with a VEX or EVEX prefix, none of which
// jumps or loads an address.
func misreadLength(code []byte) int {
	var in [16]byte
	copy(in[:], code)
	var opcodeAt int
	opcodeMap := byte(1)
	switch {
	case string(in[:4]) == "\xf3\x0f\x1e\xfa":
		return 4
	case in[0] == 0xc5:
		opcodeAt = 2
	case in[0] == 0xc4:
		opcodeAt, opcodeMap = 3, in[1]&0x1f
	case in[0] == 0x62:
		opcodeAt, opcodeMap = 4, in[1]&7
	default:
		return 0
	}
	opcode, mod, base, n := in[opcodeAt], in[opcodeAt+1]>>6, in[opcodeAt+1]&7, opcodeAt+2
	if opcodeMap == 1 && opcode == 0x77 { // vzeroupper has no operands
		return min(opcodeAt+1, len(code))
	}
	if mod != 3 && base == 4 {
		base, n = in[n]&7, n+1
	}
	if mod == 1 {
		n++
	} else if mod == 2 || mod == 0 && base == 5 {
		n += 4
	}
	if opcodeMap == 3 || opcodeMap == 1 && slices.Contains([]byte{0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6}, opcode) {
		n++ // an immediate byte
	}
	return min(n, len(code))
}

func parseOperand(arg x86asm.Arg, next uint64) operand {
	switch a := arg.(type) {
	case x86asm.Reg:
		if a >= x86asm.EAX && a <= x86asm.R15L {
			a += x86asm.RAX - x86asm.EAX
		}
		return operand{kind: inRegister, register: a}
	case x86asm.Imm:
		return operand{kind: constant, value: int64(a)}
	case x86asm.Rel:
		return operand{kind: constant, value: int64(next) + int64(a)}
	case x86asm.Mem:
		displacement := int64(int32(a.Disp))
		switch {
		case a.Index != 0 || a.Segment != 0:
		case a.Base == x86asm.RIP:
			return operand{kind: inGlobal, value: int64(next) + displacement}
		case isFrameRegister(a.Base):
			return operand{kind: inSlot, register: a.Base, value: displacement}
		}
	}
	return operand{}
}

// isFrameRegister reports whether compilers find stack slots through a register.
func isFrameRegister(r x86asm.Reg) bool { return r == x86asm.RSP || r == x86asm.RBP || r == x86asm.RBX }
