package source

import (
	"debug/elf"
	"strings"

	"omptel/internal/source/machine"
)

// A function that ends by jumping to another, in a tail call, leaves no return address on the stack.
// These jumps are found in the machine code, since flang does not write DWARF's list of calls.

// tailCall is a jump to the start of another function.
type tailCall struct {
	address uint64
	to      elf.Symbol // without a name if it is unknown, without a size if it is in another module
}

// tailCallsBehind is Site.TailCalls for a call of a target. The module has debug information.
func (m *module) tailCallsBehind(target machine.Target) map[string][]*Site {
	paths, known := m.tailPaths[target]
	if !known {
		paths = m.tailPathsFrom(m.destination(target))
		m.tailPaths[target] = paths
	}
	return paths
}

// tailPathsFrom finds the functions that one reaches by just one chain of tail calls. It finds
// none if a call through a pointer could be a second way, or if the calls are many or form a cycle.
func (m *module) tailPathsFrom(callee elf.Symbol) (paths map[string][]*Site) {
	const mostChains = 64
	chains := [][]tailCall{{{to: callee}}} // each innermost first, and ending in the ordinary call
	ways := map[string]int{}               // how many chains reach each function
	for i := 0; i < len(chains); i++ {
		reached := chains[i][0].to
		if reached.Name == "" || len(chains) > mostChains {
			return nil
		}
		ways[reached.Name]++
		calls, known := m.tailCallsOf(reached)
		if !known {
			return nil
		}
		for _, next := range calls {
			chains = append(chains, append([]tailCall{next}, chains[i]...))
		}
	}
	for _, chain := range chains[1:] {
		reached := chain[0].to.Name
		if ways[reached] > 1 {
			continue
		}
		sites := m.placeTailCalls(chain[:len(chain)-1])
		if sites == nil {
			continue
		}
		if paths == nil {
			paths = map[string][]*Site{}
		}
		paths[cleaned(reached)] = sites
	}
	return paths
}

// tailCallsOf lists the jumps from a function to others. known is false if its code cannot be read.
func (m *module) tailCallsOf(function elf.Symbol) (calls []tailCall, known bool) {
	jumps, known := m.code.TailCalls(function.Value, function.Size)
	for _, jump := range jumps {
		to := m.destination(jump.To)
		// The compiler may have moved a function's rare paths to a symbol of their own.
		if !strings.HasPrefix(to.Name, function.Name+".cold") {
			calls = append(calls, tailCall{jump.From, to})
		}
	}
	return calls, known
}

// destination is the function that a call or a jump enters, directly or through the PLT.
func (m *module) destination(target machine.Target) elf.Symbol {
	if s := m.debug.functionAt(target.Address); target.Address != 0 && s.Size > 0 {
		if s.Value != target.Address {
			return elf.Symbol{}
		}
		return s
	}
	// A shared library calls its own public functions through the PLT too.
	for _, s := range m.debug.sizedSymbols() {
		if s.Name == target.Import && elf.ST_BIND(s.Info) != elf.STB_LOCAL {
			return m.debug.functionAt(s.Value) // the first of its names, as in Site.Symbol
		}
	}
	return elf.Symbol{Name: target.Import}
}

// placeTailCalls returns nil if any of the calls has no line, as when the optimizer has merged two.
func (m *module) placeTailCalls(calls []tailCall) (sites []*Site) {
	for _, call := range calls {
		u := m.debug.unitAt(call.address)
		if u == nil {
			return nil
		}
		site := &Site{Dir: u.dir, Offset: call.address, Files: m.files}
		site.Outlined = isOutlined(m.symbolAt(call.address))
		site.addFrames(m.debug.frames(u, call.address), false)
		if site.Line == 0 {
			return nil
		}
		m.respell(site, site.Function, false)
		site.clean()
		sites = append(sites, site)
	}
	return sites
}
