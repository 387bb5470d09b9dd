package source

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// taskCreation finds the call that makes the task whose body holds an address, and returns
// its return address. clang names a task's body after nothing, but passes it to that call.
func (m *image) taskCreation(address uint64) (uint64, bool) {
	body, _, ok := m.bounds(address)
	if !ok || m.Machine != elf.EM_X86_64 {
		return 0, false
	}
	for _, reference := range m.referencesTo(body) {
		f := m.functionAt(reference)
		if f == nil {
			continue
		}
		for i, in := range f.code {
			if in.op == x86asm.CALL && strings.HasSuffix(m.callee(in.to), "_task_alloc") && m.valueBefore(f, i, x86asm.R9) == body {
				return in.address + uint64(in.size), true
			}
		}
	}
	return 0, false
}

// referencesTo lists the places near a function whose bytes could be its address, relative or absolute.
func (m *image) referencesTo(function uint64) (places []uint64) {
	const reach = 4 << 20 // the two come from one source file
	i := slices.IndexFunc(m.Sections, func(s *elf.Section) bool { return s.Flags&elf.SHF_EXECINSTR != 0 && function-s.Addr < s.Size })
	if i < 0 {
		return nil
	}
	start := max(m.Sections[i].Addr, function-min(function, reach))
	code, absolute := m.read(start, 2*reach), le.AppendUint32(nil, uint32(function))
	for at := 0; at+4 <= len(code); at++ {
		place := start + uint64(at)
		if le.Uint32(code[at:]) == uint32(function-place-4) || m.Type == elf.ET_EXEC && bytes.HasPrefix(code[at:], absolute) {
			places = append(places, place)
		}
	}
	return places
}
