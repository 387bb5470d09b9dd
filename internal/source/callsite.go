package source

import (
	"debug/elf"
	"regexp"
	"slices"
	"sort"

	"golang.org/x/arch/x86/x86asm"
)

// call is what the machine code says about a call. What it cannot prove stays
// zero; on processors other than x86-64 that is everything.
type call struct {
	to           operand // what is called
	callee       string  // an imported function
	target       uint64  // of a direct call
	first, fifth uint64  // arguments, if they are constant addresses: a launch has its ident_t and its kernel there
	onCycle      bool    // it is in a loop
}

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
