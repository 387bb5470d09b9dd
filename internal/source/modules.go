package source

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"omptel/internal/journal"
)

// cheapDebugInfo is how many bytes of DWARF count as small.
const cheapDebugInfo = 8 << 20

// identity is what the recorder saw of a module while it was loaded.
type identity struct {
	path, buildID  string
	size, modified int64
}

// Modules keeps programs and libraries open, so that the journals of many
// ranks cost one reading. The zero value is ready, and safe for concurrent use.
type Modules struct {
	mu   sync.Mutex
	open map[identity]*module
}

type module struct {
	*image
	file  *os.File
	err   error
	debug *debugInfo
	sites map[address]Site
}

// Close releases the modules. Later use opens them again.
func (m *Modules) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, mod := range m.open {
		if mod.err == nil {
			mod.debug.close()
			_ = mod.file.Close()
		}
	}
	m.open = nil
}

func (m *Modules) describe(site *Site, id identity, at address, dwarfUse DWARFUse) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.open == nil {
		m.open = map[identity]*module{}
	}
	mod := m.open[id]
	if mod == nil {
		mod = &module{sites: map[address]Site{}}
		mod.err = withoutPanic(func() error { return mod.load(id) })
		m.open[id] = mod
	}
	if mod.err != nil {
		return mod.err
	}
	at.module = 0 // journals number the same module differently
	if known, ok := mod.sites[at]; ok {
		*site = known
		return nil
	}
	err := withoutPanic(func() error { mod.locate(site, at, dwarfUse); return nil })
	if err == nil {
		site.clean()
		mod.sites[at] = *site
	}
	return err
}

// withoutPanic turns a panic into an error: debug/elf and debug/dwarf are not hardened.
func withoutPanic(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is malformed: %v", cause)
		}
	}()
	return f()
}

func (m *module) load(id identity) error {
	info, err := os.Stat(id.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it is gone")
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a file")
	}
	if m.file, err = os.Open(id.path); err != nil {
		return err
	}
	file, err := elf.NewFile(m.file)
	if err == nil {
		m.image = &image{File: file}
		sameFile := info.Size() == id.size && info.ModTime().UnixNano() == id.modified
		if m.buildID() != id.buildID || id.buildID == "" && !sameFile {
			err = errors.New("it has been rebuilt since the run")
		}
	}
	if err != nil {
		_ = m.file.Close()
		return err
	}
	m.debug = findDebugInfo(m.image, id.path)
	return nil
}

// locate asks the call site first, because the compiler's line table is often
// wrong about a pragma, and then the debug information and the symbols.
func (m *module) locate(site *Site, at address, dwarfUse DWARFUse) {
	if at.role == journal.RoleGlobal {
		site.Variable = m.global(at.offset)
		return
	}
	call := m.callAt(at.offset)
	if strings.HasPrefix(strings.TrimPrefix(call.callee, "llvm_"), "omp_") {
		site.Routine = call.callee
	}
	if toRuntime := strings.HasPrefix(call.callee, "__tgt_") || strings.HasPrefix(call.callee, "__kmpc_"); toRuntime || at.role == journal.RolePragma {
		site.Frame = m.pragma(call)
	}

	var frames []Frame
	switch cheap := m.debug.size() <= cheapDebugInfo; {
	case cheap, dwarfUse == DWARFAlways, dwarfUse == DWARFIfNeeded && site.File == "":
		frames, site.Dir = m.debug.frames(at.offset - 1)
	case dwarfUse == DWARFLater:
		site.Partial = true
	}
	if len(frames) > 0 {
		site.merge(frames, at.role == journal.RolePragma)
	}
	if site.Function == "" {
		site.Function = readable(cmp.Or(m.functionName(at.offset-1), m.debug.functionName(at.offset-1)))
	}
}

// global names the variable at an address, with the offset into it if there is one.
func (m *module) global(address uint64) string {
	symbol, found := m.symbol(address, elf.STT_OBJECT)
	if !found && m.debug != nil {
		symbol, found = m.debug.symbol(address, elf.STT_OBJECT)
	}
	name := readable(symbol.Name)
	// clang calls a function's static variable function.variable.
	if function, variable, ok := strings.Cut(symbol.Name, "."); ok && function != "" && strings.Trim(variable, ".0123456789") != "" {
		name = symbol.Name
	}
	if found && name != "" && address > symbol.Value {
		return fmt.Sprintf("%s+%d", name, address-symbol.Value)
	}
	return name
}

// merge adds what the debug information says, innermost frame first.
func (s *Site) merge(frames []Frame, pragma bool) {
	// An outlined body is inlined in a wrapper that the compiler made up.
	var inner Frame
	for _, frame := range frames {
		switch {
		case inner == Frame{}:
			inner = frame
		case frame.Function != "" && frame.Function != inner.Function && frame.Line > 0:
			s.Callers = append(s.Callers, frame)
		}
	}
	s.File, s.Function = cmp.Or(s.File, inner.File), cmp.Or(s.Function, inner.Function)
	switch {
	case s.Line > 0:
	case pragma:
		s.NearLine = inner.Line
	default:
		s.Line = inner.Line
	}
}
