package source

import (
	"debug/elf"
	"regexp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// call is what the machine code says about a call. What it cannot prove stays
// zero; on processors other than x86-64 that is everything.
type call struct {
	to           operand // what is called
	callee       string  // an imported function
	target       uint64  // of a direct call
	first, fifth uint64  // the arguments that are constant addresses
	onCycle      bool    // it is in a loop
}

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

// largestFunction is how many bytes of code are decoded at most.
const largestFunction = 4 << 20

// functionAt decodes the function around an address. It returns nil if it cannot.
func (m *image) functionAt(address uint64) *function {
	start, end, ok := m.bounds(address)
	if m.Machine != elf.EM_X86_64 || !ok || end-start > largestFunction {
		return nil
	}
	if m.decoded == nil || m.decodedAt != start {
		m.decoded, m.decodedAt = decode(m.read(start, int(end-start)), start), start
	}
	return m.decoded
}

func (m *image) callAt(returnAddress uint64) call {
	f := m.functionAt(returnAddress - 1)
	if f == nil {
		return call{}
	}
	i := sort.Search(len(f.code), func(i int) bool { return f.code[i].address >= returnAddress }) - 1
	if i < 0 || f.code[i].op != x86asm.CALL || f.code[i].address+uint64(f.code[i].size) != returnAddress {
		return call{}
	}
	c := call{to: f.code[i].to, callee: m.callee(f.code[i].to), first: m.valueBefore(f, i, x86asm.RDI), fifth: m.valueBefore(f, i, x86asm.R8)}
	c.onCycle = m.onCycle(f, i)
	if f.code[i].to.kind == constant {
		c.target = uint64(f.code[i].to.value)
	}
	return c
}

// callee names the imported function that a call reaches, directly or through the PLT.
func (m *image) callee(target operand) string {
	if target.kind == constant {
		stub := decode(m.read(uint64(target.value), 16), uint64(target.value)).code
		if i := slices.IndexFunc(stub, func(in instruction) bool { return in.op == x86asm.JMP }); i >= 0 {
			target = stub[i].to
		}
	}
	if target.kind != inGlobal {
		return ""
	}
	_, name := m.pointer(uint64(target.value))
	return name
}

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

// predecessors lists the instructions that can run just before one. The list lasts until the next call.
func (f *function) predecessors(i int) []int {
	f.before = append(f.before[:0], f.jumpsTo[f.code[i].address]...)
	if op := f.code[max(i-1, 0)].op; i > 0 && op != x86asm.JMP && op != x86asm.RET && op != x86asm.UD2 {
		f.before = append(f.before, i-1)
	}
	if len(f.before) == 0 && i > 0 {
		return f.indirect
	}
	return f.before
}

// onCycle reports whether an instruction can lead to itself. Only direct jumps count,
// since where a jump through a table leads is a guess.
func (m *image) onCycle(f *function, start int) bool {
	seen := make([]bool, len(f.code))
	for work := []int{start}; len(work) > 0 && !seen[start]; {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		for _, before := range f.predecessors(i) {
			if !seen[before] && !slices.Contains(f.indirect, before) && !m.neverReturns(f.code[before]) {
				seen[before], work = true, append(work, before)
			}
		}
	}
	return seen[start]
}

// neverReturns knows the calls after which the next instruction belongs to another path.
func (m *image) neverReturns(in instruction) bool {
	if in.op != x86asm.CALL {
		return false
	}
	final, known := m.finalCallees[in.to]
	if !known {
		if m.finalCallees == nil {
			m.finalCallees = map[operand]bool{}
		}
		final = finalCalls.MatchString(m.callee(in.to))
		m.finalCallees[in.to] = final
	}
	return final
}

var finalCalls = regexp.MustCompile(`^(_?exit|abort|__assert_fail|__stack_chk_fail|_Unwind_Resume|__cxa_(re)?throw|_ZSt9terminatev|_FortranA(Stop|ReportFatal).*|_ZSt\d+__throw_.*)$`)

// valueBefore follows a register back from an instruction along every path,
// through copies and spills, and returns its value if all paths agree on a
// constant. Where the compiler has merged the calls of two pragmas they don't.
func (m *image) valueBefore(f *function, start int, register x86asm.Reg) uint64 {
	type state struct {
		at   int
		want operand
	}
	const mostStates = 1 << 18
	var value uint64
	work, seen := []state{{start, operand{kind: inRegister, register: register}}}, map[state]bool{}
	for len(work) > 0 {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		if s.at == 0 || len(seen) > mostStates {
			return 0
		}
		for _, i := range f.predecessors(s.at) {
			source := f.code[i].source(s.want)
			if source.kind == inGlobal {
				loaded, _ := m.pointer(uint64(source.value))
				source = operand{kind: constant, value: int64(loaded)}
			}
			switch next := (state{i, source}); {
			case source.kind == other, source.kind == constant && value != 0 && value != uint64(source.value):
				return 0
			case source.kind == constant:
				value = uint64(source.value)
			case !seen[next]:
				seen[next] = true
				work = append(work, next)
			}
		}
	}
	return value
}

var keptAcrossCalls = []x86asm.Reg{x86asm.RBX, x86asm.RBP, x86asm.R12, x86asm.R13, x86asm.R14, x86asm.R15}

// source says where the value that is in want after the instruction was before it.
func (in instruction) source(want operand) operand {
	if want.kind == inSlot && want.register == x86asm.RSP {
		movesStack := in.to == operand{kind: inRegister, register: x86asm.RSP} && in.from.kind == constant
		switch {
		case in.op == x86asm.PUSH && want.value == 0:
			return in.to
		case in.op == x86asm.PUSH:
			want.value -= 8
		case in.op == x86asm.POP:
			want.value += 8
		case in.op == x86asm.SUB && movesStack:
			want.value -= in.from.value
		case in.op == x86asm.ADD && movesStack:
			want.value += in.from.value
		}
		if in.op == x86asm.PUSH || in.op == x86asm.POP || movesStack {
			return want
		}
	}
	switch {
	case in.op == x86asm.CALL && want.kind == inRegister && !slices.Contains(keptAcrossCalls, want.register):
		return operand{}
	case in.to != want, in.op == x86asm.CALL, in.op == x86asm.PUSH, in.op == x86asm.CMP, in.op == x86asm.TEST:
		return want
	case in.op == x86asm.MOV:
		return in.from
	case in.op == x86asm.LEA && in.from.kind == inGlobal:
		return operand{kind: constant, value: in.from.value}
	}
	return operand{}
}
