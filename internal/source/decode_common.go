package source

import "golang.org/x/arch/x86/x86asm"

var conditionalJumps = [16]x86asm.Op{
	x86asm.JO, x86asm.JNO, x86asm.JB, x86asm.JAE, x86asm.JE, x86asm.JNE, x86asm.JBE, x86asm.JA,
	x86asm.JS, x86asm.JNS, x86asm.JP, x86asm.JNP, x86asm.JL, x86asm.JGE, x86asm.JLE, x86asm.JG,
}

// twoOperands has the opcodes that take a register, and a register or memory.
var twoOperands = [256]x86asm.Op{
	0x01: x86asm.ADD, 0x03: x86asm.ADD, 0x29: x86asm.SUB, 0x2b: x86asm.SUB, 0x31: x86asm.XOR, 0x39: x86asm.CMP, 0x3b: x86asm.CMP,
	0x85: x86asm.TEST, 0x89: x86asm.MOV, 0x8b: x86asm.MOV, 0x8d: x86asm.LEA,
}

// withByte has the operations of opcode 0x83, which takes one byte as a constant.
var withByte = [8]x86asm.Op{x86asm.ADD, x86asm.OR, x86asm.ADC, x86asm.SBB, x86asm.AND, x86asm.SUB, x86asm.XOR, x86asm.CMP}

// decodeCommon is a fast path for the moves, jumps and calls that are most of any function.
// Its answers are those of decodeAny, which takes twenty times as long.
func decodeCommon(code []byte, address uint64) (in instruction, ok bool) {
	const longest = 9 // of these instructions
	if len(code) < longest {
		return in, false
	}
	jump := func(op x86asm.Op, size uint8, distance int32) (instruction, bool) {
		return instruction{address: address, op: op, size: size, to: operand{kind: constant, value: int64(address) + int64(size) + int64(distance)}}, true
	}
	switch first := code[0]; {
	case first == 0xe8:
		return jump(x86asm.CALL, 5, int32(le.Uint32(code[1:])))
	case first == 0xe9:
		return jump(x86asm.JMP, 5, int32(le.Uint32(code[1:])))
	case first == 0xeb:
		return jump(x86asm.JMP, 2, int32(int8(code[1])))
	case first>>4 == 7:
		return jump(conditionalJumps[first&15], 2, int32(int8(code[1])))
	case first == 0x0f && code[1]>>4 == 8:
		return jump(conditionalJumps[code[1]&15], 6, int32(le.Uint32(code[2:])))
	}

	var rex, size byte // the REX prefix has a fourth bit for each register's number
	if code[0]>>4 == 4 {
		rex, size = code[0], 1
	}
	opcode, modRM := code[size], code[size+1]
	in = instruction{address: address, op: twoOperands[opcode]}
	if in.op == 0 && opcode != 0x83 || in.op == x86asm.LEA && modRM>>6 == 3 {
		return in, false
	}
	in.from = operand{kind: inRegister, register: x86asm.RAX + x86asm.Reg(modRM>>3&7|rex&4<<1)}
	in.to, in.size = registerOrMemory(code, size+1, rex)
	switch opcode {
	case 0x83:
		in.op, in.from = withByte[modRM>>3&7], operand{kind: constant, value: int64(int8(code[in.size]))}
		in.size++
	case 0x03, 0x2b, 0x3b, 0x8b, 0x8d:
		in.to, in.from = in.from, in.to
	}
	for _, o := range [2]*operand{&in.to, &in.from} {
		if o.kind == inGlobal {
			o.value += int64(address) + int64(in.size)
		}
	}
	return in, true
}

// registerOrMemory decodes the operand that begins with a ModRM byte, and says where it ends.
// A global's address is relative to the end of the instruction.
func registerOrMemory(code []byte, at, rex byte) (o operand, end byte) {
	const withIndexByte, noIndex, noBase = 4, 4, 5
	mod, base, indexed := code[at]>>6, code[at]&7, false
	end = at + 1
	switch {
	case mod == 3:
		return operand{kind: inRegister, register: x86asm.RAX + x86asm.Reg(base|rex&1<<3)}, end
	case mod == 0 && base == noBase:
		return operand{kind: inGlobal, value: int64(int32(le.Uint32(code[end:])))}, end + 4
	case base == withIndexByte:
		base, indexed = code[end]&7, code[end]>>3&7|rex&2<<2 != noIndex
		if end++; mod == 0 && base == noBase {
			return operand{}, end + 4
		}
	}
	o = operand{kind: inSlot, register: x86asm.RAX + x86asm.Reg(base|rex&1<<3)}
	switch mod {
	case 1:
		o.value, end = int64(int8(code[end])), end+1
	case 2:
		o.value, end = int64(int32(le.Uint32(code[end:]))), end+4
	}
	if indexed || !isFrameRegister(o.register) {
		return operand{}, end
	}
	return o, end
}
