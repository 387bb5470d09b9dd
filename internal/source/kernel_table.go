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
func (m *module) readKernelTable(id identity) *kernelTable {
	table := &kernelTable{present: len(m.entries()) > 0, libraries: m.linkedLibraries(id.path)}
	names := m.kernelNames()
	if len(names) == 0 && !m.debug.mentions(kernelPrefix) {
		return table
	}
	listed := map[Frame]bool{}
	m.placeKernels(names, func(kernel Frame, at placement) {
		site := &Site{Frame: kernel, Module: filepath.Base(id.path), Built: id.modified}
		if site.File = at.file; at.unit != nil {
			site.Dir = at.unit.dir
		}
		site.respell(kernel.Function, m.isFortranProcedure(site.File, kernel.Function))
		site.Lambda, site.LambdaColumn = lambdaOf(site.Frame, at.unit)
		site.clean()
		if key := site.Identity(); !listed[key] {
			listed[key], table.kernels = true, append(table.kernels, site)
		}
	})
	slices.SortStableFunc(table.kernels, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	return table
}

// placement is what a kernel's name, which has the function and the line, does not tell. Either part may be unknown.
type placement struct {
	file string
	unit *unit
}

// placeKernels finds the files of the named kernels, and of any others that the debug information has.
func (m *module) placeKernels(names map[string]bool, found func(Frame, placement)) {
	idents := m.readIdents()
	holders := map[string]placement{} // the kernels' functions, by their symbols
	for name := range names {
		holders[holderSymbol(name)] = placement{}
	}
	readers := map[string]*unit{} // by a file that they read
	for u := range m.debug.allUnits() {
		kept := &unit{dir: u.dir, instances: u.instances}
		for _, function := range u.declared {
			if holder, wanted := holders[function.symbol]; wanted && holder.unit == nil {
				holders[function.symbol] = placement{function.file, kept}
			}
			if kernelOf(function.symbol) != function.symbol {
				continue
			}
			delete(names, function.symbol)
			kernel, _ := parseKernel(function.symbol)
			// A launch has the file as the compiler was given it, and the debug information a tidier name.
			file, given := function.file, idents[identKeyOf(kernel)]
			if i := slices.IndexFunc(given, func(other string) bool { return u.absolute(other) == u.absolute(file) }); i >= 0 {
				file = given[i]
			}
			found(kernel, placement{file, kept})
		}
		onlyDir := &unit{dir: u.dir}
		for _, file := range u.files {
			readers[u.name(file)], readers[u.absolute(u.name(file))] = onlyDir, onlyDir
		}
	}
	// The rest have no full debug information, or their code for the host was optimized away.
	for _, name := range slices.Sorted(maps.Keys(names)) {
		kernel, _ := parseKernel(name)
		holder, files := holders[holderSymbol(name)], idents[identKeyOf(kernel)]
		if len(files) == 0 {
			found(kernel, holder)
		}
		for _, file := range files {
			if holder.unit != nil && len(files) == 1 {
				found(kernel, placement{file, holder.unit})
			} else {
				found(kernel, placement{file, cmp.Or(holder.unitOf(file), readers[path.Clean(file)])})
			}
		}
	}
}

// unitOf returns the placement's unit if the placement is in a file, or else nil.
func (p placement) unitOf(file string) *unit {
	if p.unit == nil || p.unit.absolute(p.file) != p.unit.absolute(file) {
		return nil
	}
	return p.unit
}

// holderSymbol is the linker's name of the function that holds a kernel.
func holderSymbol(kernel string) string { return kernelPattern.FindStringSubmatch(kernel)[1] }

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
		if match == nil || match[1] == "unknown" || match[1] == flangsFile {
			continue
		}
		line, _ := strconv.Atoi(match[3])
		if key := identKeyOf(Frame{Function: match[2], Line: line}); !slices.Contains(files[key], match[1]) {
			files[key] = append(files[key], match[1])
		}
	}
	return files
}

// declaration is a function that the debug information has, even if it was inlined everywhere.
type declaration struct{ symbol, file string }

func (u *unit) noteDeclaration(entry *dwarf.Entry) {
	name, _ := entry.Val(dwarf.AttrName).(string)
	symbol, _ := entry.Val(dwarf.AttrLinkageName).(string)
	i, placed := entry.Val(dwarf.AttrDeclFile).(int64)
	if symbol = cmp.Or(symbol, name); symbol != "" && placed && i >= 0 && i < int64(len(u.files)) {
		u.declared = append(u.declared, declaration{symbol, u.name(u.files[i])})
	}
}

func (u *unit) absolute(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(u.dir, file)
}
