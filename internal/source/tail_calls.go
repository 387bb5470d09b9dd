package source

import (
	"debug/elf"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// A function that ends by jumping to another, in a tail call, leaves no return address on the stack.
// These jumps are found in the machine code, since flang does not write DWARF's list of calls.

// tailCall is a jump to the start of another function.
type tailCall struct {
	address uint64
	to      elf.Symbol // without a name if it is unknown, without a size if it is in another module
}

// tailCallsBehind is Site.TailCalls for a call.
func (m *module) tailCallsBehind(c call) map[string][]*Site {
	paths, known := m.debug.tailPaths[c.to]
	if !known {
		paths = m.tailPathsFrom(m.destination(c.to))
		if m.debug.tailPaths == nil {
			m.debug.tailPaths = map[operand]map[string][]*Site{}
		}
		m.debug.tailPaths[c.to] = paths
	}
	return paths
}

// tailPathsFrom finds the functions that one reaches by just one chain of tail calls. It finds
// none if a call through a pointer could be a second way, or if the calls are many or form a cycle.
func (m *module) tailPathsFrom(callee elf.Symbol) (paths map[string][]*Site) {
	const mostChains = 64
	chains := [][]tailCall{{{to: callee}}} // each innermost first, and ending in the ordinary call
	ways := map[string]int{}
	for i := 0; i < len(chains); i++ {
		reached := chains[i][0].to
		if reached.Name == "" || len(chains) > mostChains {
			return nil
		}
		ways[reached.Name]++
		for _, next := range m.tailCallsOf(reached) {
			chains = append(chains, append([]tailCall{next}, chains[i]...))
		}
	}
	for _, chain := range chains[1:] {
		reached := chain[0].to.Name
		if ways[reached] > 1 {
			continue
		}
		if sites := m.placeTailCalls(chain[:len(chain)-1]); sites != nil {
			if paths == nil {
				paths = map[string][]*Site{}
			}
			paths[cleaned(reached)] = sites
		}
	}
	return paths
}

// tailCallsOf lists the jumps that leave a function.
func (m *module) tailCallsOf(f elf.Symbol) (calls []tailCall) {
	if f.Size > largestFunction {
		return []tailCall{{}}
	}
	code := decode(m.read(f.Value, int(f.Size)), f.Value).code
	for i, in := range code {
		switch {
		case in.op != x86asm.JMP && (in.to.kind != constant || !strings.HasPrefix(in.op.String(), "J")):
		case in.to.kind == constant && uint64(in.to.value)-f.Value < f.Size:
		case in.to.kind == inRegister && i > 0 && code[i-1].op == x86asm.ADD && code[i-1].to == in.to: // a switch's table of offsets
		default:
			// The compiler may have moved a function's rare paths to a symbol of their own.
			if to := m.destination(in.to); !strings.HasPrefix(to.Name, f.Name+".cold") {
				calls = append(calls, tailCall{in.address, to})
			}
		}
	}
	return calls
}

// destination is the function that a call or a jump enters, directly or through the PLT.
func (m *module) destination(target operand) elf.Symbol {
	if s, found := m.debug.symbol(uint64(target.value), elf.STT_FUNC); found && target.kind == constant {
		if s.Value != uint64(target.value) {
			return elf.Symbol{}
		}
		return s
	}
	name := m.callee(target)
	// A shared library calls its own public functions through the PLT too.
	if i := slices.IndexFunc(m.debug.symbols, func(s elf.Symbol) bool { return s.Name == name && elf.ST_BIND(s.Info) != elf.STB_LOCAL }); i >= 0 {
		s, _ := m.debug.symbol(m.debug.symbols[i].Value, elf.STT_FUNC) // the first of its names, as in Site.Symbol
		return s
	}
	return elf.Symbol{Name: name}
}

// placeTailCalls returns nil if any of the calls has no line, as when the optimizer has merged two.
func (m *module) placeTailCalls(calls []tailCall) (sites []*Site) {
	for _, c := range calls {
		u := m.debug.unitAt(c.address)
		if u == nil {
			return nil
		}
		site := &Site{Dir: u.dir, Offset: c.address, Outlined: isOutlined(m.symbolAt(c.address))}
		if site.merge(m.debug.frames(u, c.address), false); site.Line == 0 {
			return nil
		}
		site.respell(site.Function, m.isFortranProcedure(site.File, site.Function))
		site.clean()
		sites = append(sites, site)
	}
	return sites
}
