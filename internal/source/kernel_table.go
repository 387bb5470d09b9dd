package source

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const kernelPrefix = "__omp_offloading_"

// kernelTable is the target constructs of one module.
type kernelTable struct {
	kernels   []*Site
	present   bool     // the module has offload entries, so it was built for a device
	libraries []string // where to look for more
}

func (m *Modules) kernelTable(id identity) (*kernelTable, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod := m.module(id)
	if mod.err != nil {
		return nil, mod.err
	}
	if mod.table == nil && mod.tableErr == nil {
		mod.tableErr = withoutPanic(func() error { mod.table = mod.readKernelTable(id); return nil })
	}
	return mod.table, mod.tableErr
}

// readKernelTable reads no machine code, since a kernel that never runs may have no launch.
// A kernel's name has the function and the line, and the file is in the debug information or an ident_t.
func (m *module) readKernelTable(id identity) *kernelTable {
	table := &kernelTable{present: len(m.entries()) > 0, libraries: m.linkedLibraries(id.path)}
	names := m.kernelNames()
	if len(names) == 0 && !m.debug.mentions(kernelPrefix) {
		return table
	}
	idents, listed := m.readIdents(), map[Frame]bool{}
	add := func(kernel Frame, file string, u *unit) {
		site := &Site{Frame: kernel, Module: filepath.Base(id.path), Built: id.modified}
		site.File = file
		if u != nil {
			site.Dir = u.dir
		}
		byFlang := slices.Contains(idents[identKeyOf(kernel)], flangsFile)
		site.respell(kernel.Function, byFlang || file == "" && strings.HasSuffix(kernel.Function, "_") && m.hasFortranKernel(kernel.Function))
		site.Lambda, site.LambdaColumn = lambdaOf(site.Frame, u)
		site.clean()
		if key := site.Identity(); !listed[key] {
			listed[key], table.kernels = true, append(table.kernels, site)
		}
	}

	dirs := map[string]*unit{} // by the files that they read
	for u := range m.debug.allUnits() {
		for _, declared := range u.kernels {
			kernel, _ := parseKernel(declared.name)
			delete(names, declared.name)
			// The launch has the file as the compiler was given it, and the debug information a tidier name.
			file, given := declared.file, idents[identKeyOf(kernel)]
			if i := slices.IndexFunc(given, func(other string) bool { return u.absolute(other) == u.absolute(file) }); i >= 0 {
				file = given[i]
			}
			add(kernel, file, u)
		}
		dir := &unit{dir: u.dir}
		for _, file := range u.files {
			name := u.name(file)
			dirs[name], dirs[u.absolute(name)] = dir, dir
		}
	}
	// These are of stripped modules, and of units that have line tables at most.
	for _, name := range slices.Sorted(maps.Keys(names)) {
		kernel, _ := parseKernel(name)
		files := slices.DeleteFunc(slices.Clone(idents[identKeyOf(kernel)]), func(file string) bool { return file == flangsFile })
		if len(files) == 0 {
			add(kernel, "", nil)
		}
		for _, file := range files {
			add(kernel, file, dirs[path.Clean(file)])
		}
	}
	slices.SortStableFunc(table.kernels, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	return table
}

// kernelOf returns the name of the kernel that a symbol is a part of on the host, or "".
func kernelOf(symbol string) string {
	if !strings.HasPrefix(symbol, kernelPrefix) {
		return ""
	}
	name, _, _ := strings.Cut(symbol, ".")
	if name = strings.TrimSuffix(name, "_debug__"); !kernelPattern.MatchString(name) {
		return ""
	}
	return name
}

// kernelNames has the kernels of the offload entries, and those whose code for the host has a symbol.
func (m *module) kernelNames() map[string]bool {
	names := map[string]bool{}
	for _, name := range m.entries() {
		names[kernelOf(name)] = true
	}
	symbols, _ := m.Symbols()
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			names[kernelOf(symbol.Name)] = true
		}
	}
	delete(names, "")
	return names
}

// identKey is what an ident_t and a kernel's name have in common.
type identKey struct {
	function string // its last name
	line     int
}

func identKeyOf(f Frame) identKey { return identKey{lastName(f.Function), f.Line} }

// readIdents finds the text of each ident_t among the constants, and returns the files that they name.
func (m *image) readIdents() map[identKey][]string {
	files := map[identKey][]string{}
	section := m.Section(".rodata")
	if section == nil {
		return files
	}
	data, _ := section.Data()
	for constant := range bytes.SplitSeq(data, []byte{0}) {
		if !bytes.HasSuffix(constant, []byte(";;")) {
			continue
		}
		// A constant that is no string may come just before it. The text has six semicolons.
		fields := strings.Split(string(constant), ";")
		match := identPattern.FindStringSubmatch(";" + strings.Join(fields[max(1, len(fields)-6):], ";"))
		if match == nil || match[1] == "unknown" {
			continue
		}
		line, _ := strconv.Atoi(match[3])
		function := match[2]
		if match[1] == flangsFile {
			function = readable(function)
		}
		if key := identKeyOf(Frame{Function: function, Line: line}); !slices.Contains(files[key], match[1]) {
			files[key] = append(files[key], match[1])
		}
	}
	return files
}

// declaredKernel is a kernel's code for the host, which the debug information has even if it was inlined.
type declaredKernel struct{ name, file string }

func (u *unit) noteKernel(entry *dwarf.Entry) {
	name, _ := entry.Val(dwarf.AttrName).(string)
	i, placed := entry.Val(dwarf.AttrDeclFile).(int64)
	if entry.Tag == dwarf.TagSubprogram && name != "" && kernelOf(name) == name && placed && i >= 0 && i < int64(len(u.files)) {
		u.kernels = append(u.kernels, declaredKernel{name, u.name(u.files[i])})
	}
}

func (u *unit) absolute(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(u.dir, file)
}
