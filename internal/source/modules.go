package source

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// cheapDebugInfo is how many bytes of DWARF count as small.
const cheapDebugInfo = 8 << 20

// identity is what the recorder saw of a module while it was loaded.
type identity struct {
	path, buildID  string
	size, modified int64
	anyBuildID     bool // the recorder did not see the module, and the rest is from its file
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

	table    *kernelTable // read on first use
	tableErr error

	taskDepth int // of creatorOfTask's recursion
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

// module opens a module on first use. The caller holds the lock.
func (m *Modules) module(id identity) *module {
	if m.open == nil {
		m.open = map[identity]*module{}
	}
	mod := m.open[id]
	if mod == nil {
		mod = &module{sites: map[address]Site{}}
		mod.err = withoutPanic(func() error { return mod.load(id) })
		m.open[id] = mod
	}
	return mod
}

func (m *Modules) describe(site *Site, id identity, at address, dwarfUse DWARFUse) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod := m.module(id)
	if mod.err != nil {
		return mod.err
	}
	at.module, at.start = 0, 0 // processes number and place the same module differently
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
		if m.buildID() != id.buildID && !id.anyBuildID || id.buildID == "" && !sameFile {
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
