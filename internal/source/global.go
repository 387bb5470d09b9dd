package source

import (
	"debug/elf"
	"strconv"
	"strings"

	"omptel/internal/text"
)

// Global is a variable in a module's data.
type Global struct {
	Symbol string `json:"symbol"` // the linker's name
	Offset int64  `json:"offset"` // from the site's address; negative if it starts before that
	Bytes  uint64 `json:"bytes"`
}

// Namer names variables by their addresses. It remembers the names of symbols, because a program
// may map millions of slices of one array, and demangling is slow. The zero value is ready.
type Namer struct{ bySymbol map[string]string }

// VariableAt names the data at an address of the process, for which the recorder gave a site.
func (n *Namer) VariableAt(s *Site, address uint64) string {
	if s.Globals == nil {
		return s.Variable
	}
	return n.nameAt(s.Globals, int64(address-s.Start))
}

// GlobalEnd returns where the variable ends that holds an address, for which the recorder gave a site; or 0.
func (s *Site) GlobalEnd(address uint64) (end uint64) {
	for _, g := range s.Globals {
		if start := s.Start + uint64(g.Offset); address-start < g.Bytes {
			end = max(end, start+g.Bytes)
		}
	}
	return end
}

// nameAt names the first variable that holds an offset, with the offset into it if there is one.
func (n *Namer) nameAt(globals []Global, offset int64) string {
	for _, g := range globals {
		into := uint64(offset - g.Offset)
		if into >= g.Bytes {
			continue
		}
		if into == 0 || g.Symbol == "" {
			return n.nameOf(g)
		}
		return n.nameOf(g) + "+" + strconv.FormatUint(into, 10)
	}
	return ""
}

func (n *Namer) nameOf(g Global) string {
	name, known := n.bySymbol[g.Symbol]
	if !known {
		if n.bySymbol == nil {
			n.bySymbol = map[string]string{}
		}
		name = g.name()
		n.bySymbol[g.Symbol] = name
	}
	return name
}

func (g Global) name() string {
	if name := ifxsGlobal(g.Symbol); name != g.Symbol {
		return cleaned(name)
	}
	// clang calls a function's static variable function.variable. A suffix of digits only makes a name unique.
	function, variable, _ := strings.Cut(g.Symbol, ".")
	if function != "" && strings.Trim(variable, ".0123456789") != "" {
		return cleaned(g.Symbol)
	}
	return cleaned(readable(g.Symbol))
}

// images has the files with the module's symbols: its own, and then its debug file.
func (m *module) images() []*image {
	if m.debug != nil && m.debug.separate {
		return []*image{m.image, m.debug.image}
	}
	return []*image{m.image}
}

// globalsIn lists the variables that overlap a stretch of the module.
func (m *module) globalsIn(start, bytes uint64) []Global {
	var globals []Global
	for _, file := range m.images() {
		for _, s := range file.sizedSymbols() {
			overlaps := s.Value-start < bytes || start-s.Value < s.Size
			if overlaps && elf.ST_TYPE(s.Info) == elf.STT_OBJECT {
				globals = append(globals, Global{text.Valid(s.Name), int64(s.Value - start), s.Size})
			}
		}
	}
	return globals
}
