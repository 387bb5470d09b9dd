package source

import (
	"bytes"
	"cmp"
	"debug/elf"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// kernelTable is the target constructs of one module.
type kernelTable struct {
	kernels   []*Site
	offloads  bool     // the module has offload entries, so it was built for a device
	libraries []string // where to look for more
}

func (m *Modules) kernelTable(id moduleID) (*kernelTable, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod, err := m.module(id)
	if err != nil {
		return nil, err
	}
	if mod.table == nil && mod.tableErr == nil {
		mod.tableErr = withoutPanic(func() { mod.table = mod.readKernelTable(id) })
	}
	return mod.table, mod.tableErr
}

// readKernelTable reads no machine code, since a kernel that never runs may have no launch.
func (m *module) readKernelTable(id moduleID) *kernelTable {
	table := &kernelTable{offloads: len(m.offloadEntries()) > 0, libraries: m.linkedLibraries(id.path)}
	names := m.kernelNames()
	if len(names) == 0 && !m.debug.mentions(kernelPrefix) {
		return table
	}
	listed := map[Frame]bool{}
	for _, kernel := range m.placeKernels(names) {
		site := &Site{Frame: kernel.Frame, Module: filepath.Base(id.path), Built: id.modified, Files: m.files}
		if kernel.unit != nil {
			site.Dir = kernel.unit.dir
		}
		m.respell(site, kernel.Function, false)
		site.Lambda, site.LambdaColumn = lambdaOf(site.Frame, kernel.unit)
		site.clean()
		if key := site.Identity(); !listed[key] {
			listed[key] = true
			table.kernels = append(table.kernels, site)
		}
	}
	slices.SortStableFunc(table.kernels, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	return table
}

// kernelNames has the kernels of the offload entries, and those whose code for the host has a symbol.
func (m *module) kernelNames() map[string]bool {
	names := map[string]bool{}
	for _, name := range m.offloadEntries() {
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

// kernelOf returns the name of the kernel that a symbol is a part of on the host, or "".
func kernelOf(symbol string) string {
	if !strings.HasPrefix(symbol, kernelPrefix) {
		return ""
	}
	name := strings.TrimSuffix(withoutSuffixes(symbol), "_debug__")
	if !kernelPattern.MatchString(name) {
		return ""
	}
	return name
}

// holderSymbol is the linker's name of the function that holds a kernel.
func holderSymbol(kernel string) string { return kernelPattern.FindStringSubmatch(kernel)[1] }

// placedFunction is a kernel or another function, with the unit that compiled it.
// Its file and its unit may be unknown.
type placedFunction struct {
	Frame
	unit *unit
}

// kernelPlacer finds the files of kernels, whose names tell only the function and the line.
type kernelPlacer struct {
	unplaced   map[string]bool           // by the kernel's name
	identFiles map[identKey][]string     // the files that the launches name
	holders    map[string]placedFunction // the functions that hold the kernels, by their symbols
	readers    map[string]*unit          // for each source file, a unit that read it
	placed     []placedFunction
}

// placeKernels finds the files of the named kernels, and of any others that the debug information has.
func (m *module) placeKernels(names map[string]bool) []placedFunction {
	p := &kernelPlacer{
		unplaced:   maps.Clone(names),
		identFiles: m.readIdentFiles(),
		holders:    map[string]placedFunction{},
		readers:    map[string]*unit{},
	}
	for name := range names {
		p.holders[holderSymbol(name)] = placedFunction{}
	}
	for u, functions := range m.debug.allUnits() {
		p.addUnit(u, functions)
	}
	for _, name := range slices.Sorted(maps.Keys(p.unplaced)) {
		p.placeUndeclared(name)
	}
	return p.placed
}

func (p *kernelPlacer) place(kernel Frame, file string, u *unit) {
	kernel.File = file
	p.placed = append(p.placed, placedFunction{kernel, u})
}

// addUnit places the kernels that a unit declares, and notes what may help with the others.
// It keeps only small parts of the unit, since a program may have thousands.
func (p *kernelPlacer) addUnit(u *unit, functions []declaration) {
	kept := &unit{dir: u.dir, instances: u.instances}
	for _, function := range functions {
		if holder, wanted := p.holders[function.symbol]; wanted && holder.unit == nil {
			p.holders[function.symbol] = placedFunction{Frame{File: function.file}, kept}
		}
		if kernelOf(function.symbol) != function.symbol {
			continue
		}
		delete(p.unplaced, function.symbol)
		kernel, _ := parseKernel(function.symbol)
		// A launch has the file as the compiler was given it, and the debug information a tidier name.
		file := function.file
		given := p.identFiles[identKeyOf(kernel)]
		if i := slices.IndexFunc(given, func(other string) bool { return u.isSameFile(other, file) }); i >= 0 {
			file = given[i]
		}
		p.place(kernel, file, kept)
	}
	onlyDir := &unit{dir: u.dir}
	for _, file := range u.files {
		name := u.fileName(file)
		p.readers[name] = onlyDir
		p.readers[u.absolute(name)] = onlyDir
	}
}

// placeUndeclared is for a kernel that has no full debug information, or whose code for the host was optimized away.
func (p *kernelPlacer) placeUndeclared(name string) {
	kernel, _ := parseKernel(name)
	holder := p.holders[holderSymbol(name)]
	files := p.identFiles[identKeyOf(kernel)]
	if len(files) == 0 {
		p.place(kernel, holder.File, holder.unit)
	}
	for _, file := range files {
		if holder.unit != nil && (len(files) == 1 || holder.unit.isSameFile(holder.File, file)) {
			p.place(kernel, file, holder.unit)
		} else {
			p.place(kernel, file, p.readers[path.Clean(file)])
		}
	}
}

// identKey is what an ident_t and a kernel's name have in common.
type identKey struct {
	function string // its last name
	line     int
}

func identKeyOf(f Frame) identKey { return identKey{lastName(f.Function), f.Line} }

// readIdentFiles finds the text of each ident_t among the constants, and returns the files that they name.
func (m *image) readIdentFiles() map[identKey][]string {
	const semicolons = 6 // in such a text
	files := map[identKey][]string{}
	for constant := range bytes.SplitSeq(m.sectionData(".rodata"), []byte{0}) {
		for text := range bytes.SplitAfterSeq(constant, []byte(";;")) { // Intel's have no end
			if !bytes.HasSuffix(text, []byte(";;")) {
				continue
			}
			// A constant that is no string may come just before it.
			fields := strings.Split(string(text), ";")
			ident := parseIdent(";" + strings.Join(fields[max(1, len(fields)-semicolons):], ";"))
			if key := identKeyOf(ident.Frame); ident.File != "" && !slices.Contains(files[key], ident.File) {
				files[key] = append(files[key], ident.File)
			}
		}
	}
	return files
}
