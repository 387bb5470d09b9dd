package source

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"omptel/internal/source/machine"
)

// moduleID is what the recorder saw of a module while it was loaded.
type moduleID struct {
	path, buildID  string
	size, modified int64
	image          uint64 // if not 0, the module is the device's image that lies at this address in the file
	anyBuildID     bool   // the recorder did not see the module, and the rest is from its file
}

// matches reports whether a file is the module that ran. Without a build id, its size and its time must do.
func (id moduleID) matches(file *image, info fs.FileInfo) bool {
	if !id.anyBuildID && file.buildID() != id.buildID {
		return false
	}
	return id.buildID != "" || info.Size() == id.size && info.ModTime().UnixNano() == id.modified
}

// Modules keeps programs and libraries open, and their source files read, so that the journals
// of many ranks cost one reading. The zero value is ready, and safe for concurrent use.
type Modules struct {
	files Files // which outlast Close, since the sites do

	mu     sync.Mutex // guards the maps, and all that is in the modules
	open   map[moduleID]*module
	failed map[moduleID]error
}

// module is a program or a shared library.
type module struct {
	*image
	file  *os.File
	code  *machine.Code
	debug *debugInfo // nil if it has none
	files *Files     // for the sites that it makes

	// What has been worked out so far.
	sites     map[address]Site
	tailPaths map[machine.Target]map[string][]*Site
	table     *kernelTable
	tableErr  error

	parameters map[string][][]Parameter // by the kernel; see parametersOf

	fortranSymbols map[string]bool // see definesFunction
	pragmaFiles    map[string]bool // see pathOfSource

	taskDepth int // of creatorOfTask's recursion
}

func newModule(file *image, debug *debugInfo) *module {
	return &module{
		image:     file,
		code:      machine.New(file.FileHeader, file),
		debug:     debug,
		sites:     map[address]Site{},
		tailPaths: map[machine.Target]map[string][]*Site{},
	}
}

// Close releases the modules. Later use opens them again.
func (m *Modules) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, mod := range m.open {
		mod.debug.close()
		_ = mod.file.Close()
	}
	m.open = nil
	m.failed = nil
}

// module opens a module on first use. The caller holds the lock.
func (m *Modules) module(id moduleID) (*module, error) {
	if m.open == nil {
		m.open = map[moduleID]*module{}
		m.failed = map[moduleID]error{}
	}
	if m.open[id] == nil && m.failed[id] == nil {
		mod, err := openModule(id)
		if err != nil {
			m.failed[id] = err
		} else {
			mod.files = &m.files
			m.open[id] = mod
		}
	}
	return m.open[id], m.failed[id]
}

// describe fills in what a module says about an address.
func (m *Modules) describe(site *Site, id moduleID, at address, dwarfUse DWARFUse) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod, err := m.module(id)
	if err != nil {
		return err
	}
	// Processes number and place the same module differently.
	at.module = 0
	at.start = 0
	if known, ok := mod.sites[at]; ok {
		*site = known
		return nil
	}
	if err := withoutPanic(func() { mod.locate(site, at, dwarfUse) }); err != nil {
		return err
	}
	site.clean()
	mod.sites[at] = *site
	return nil
}

// withoutPanic turns a panic into an error: debug/elf and debug/dwarf are not hardened against damaged files.
func withoutPanic(read func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is malformed: %v", cause)
		}
	}()
	read()
	return nil
}

// openModule fails unless the file is still the one that ran. Its errors are worded to follow the path.
func openModule(id moduleID) (*module, error) {
	info, err := os.Stat(id.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it is gone")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(id.path)
	if err != nil {
		return nil, err
	}
	var mod *module
	malformed := withoutPanic(func() { mod, err = readModule(file, id, info) })
	if err := errors.Join(malformed, err); err != nil {
		_ = file.Close()
		return nil, err
	}
	mod.file = file
	return mod, nil
}

func readModule(file *os.File, id moduleID, info fs.FileInfo) (*module, error) {
	parsed, err := elf.NewFile(file)
	if err != nil {
		return nil, err
	}
	loaded := &image{File: parsed}
	if !id.matches(loaded, info) {
		return nil, errors.New("it has been rebuilt since the run")
	}
	if id.image != 0 {
		if loaded, err = loaded.embedded(id.image); err != nil {
			return nil, err
		}
	}
	return newModule(loaded, findDebugInfo(loaded, id.path)), nil
}
