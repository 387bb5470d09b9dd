package source

import (
	"bytes"
	"cmp"
	"debug/elf"
	"regexp"
	"strconv"
	"strings"

	"omptel/internal/source/machine"
)

// This file reads what a compiler tells the runtime about a pragma: an ident_t, which has a place in the source
// if the build had -g, and a kernel's offload entry, whose name has the function and the line in any build.

const (
	flangsFile = "FIRModule" // what flang calls every source file, outside the debug information
	flangsMain = "_QQmain"   // and the main program

	kernelPrefix = "__omp_offloading_"
)

var (
	// An ident_t's text: ;file;function;line;column;; Intel's have no end, so the next may follow.
	identPattern = regexp.MustCompile(`(?s)^;(.*?);([^;]*);(\d+);\d+;;`)
	// A kernel's name: two numbers for the file, the function's symbol, the line,
	// and a counter where one line has several.
	kernelPattern = regexp.MustCompile(`^` + kernelPrefix + `[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(?:_\d+)?(?:_debug__)?$`)
)

// pragma is what the arguments of a call to the runtime say about its place.
type pragma struct {
	Frame
	ofKernel bool   // the call launches a kernel
	kernel   string // its symbol
	byFlang  bool
	byIntel  bool
}

func (m *image) pragmaOf(call machine.Call) (p pragma) {
	const textAt = 16                     // in an ident_t
	identArgument, kernelArgument := 0, 4 // of __tgt_target_kernel; the other entries begin alike
	if call.Import == "__tgt_target_mapper" || call.Import == "__tgt_target_teams_mapper" {
		kernelArgument = 2
	}
	if announced, found := m.intelsPragma(call); found {
		p = announced
	} else if ident := call.Argument(identArgument); ident != 0 {
		text, _ := m.Pointer(ident + textAt)
		p = parseIdent(m.stringAt(text))
	}
	address := call.Argument(kernelArgument)
	if address == 0 {
		return p
	}
	if kernel, isKernel := parseKernel(m.offloadEntries()[address]); isKernel {
		p.ofKernel = true
		p.kernel = m.offloadEntries()[address]
		p.Function = kernel.Function
		p.Line = cmp.Or(p.Line, kernel.Line)
	}
	return p
}

// parseIdent returns what can be believed of an ident_t's text.
func parseIdent(text string) (p pragma) {
	match := identPattern.FindStringSubmatch(text)
	if match == nil {
		return p
	}
	file, function, line := match[1], match[2], match[3]
	p.Line, _ = strconv.Atoi(line)
	p.byFlang = file == flangsFile
	// flang has the right line, but not the file or the function's full name.
	if p.Line > 0 && !p.byFlang && file != "unknown" {
		p.File = file
		p.Function = withoutBodyMark(function)
	}
	return p
}

// parseKernel reads the function and the line in a kernel's name.
func parseKernel(name string) (kernel Frame, isKernel bool) {
	match := kernelPattern.FindStringSubmatch(name)
	if match == nil {
		return Frame{}, false
	}
	line, _ := strconv.Atoi(match[2])
	return Frame{Function: readable(match[1]), Line: line}, true
}

// offloadEntries has the names of the module's kernels and device variables, by their addresses on the host.
// An entry has an address, and after it a pointer to its name. From LLVM 20 on, eight zeros and a version come first.
func (m *image) offloadEntries() map[uint64]string {
	const oldSize, newSize, newHead = 32, 56, "\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00"
	if m.entryNames != nil {
		return m.entryNames
	}
	m.entryNames = map[uint64]string{}
	for _, section := range []string{"omp_offloading_entries", "llvm_offload_entries"} { // the second from LLVM 21 on
		table := m.sectionData(section)
		for used := 0; used+oldSize <= len(table); {
			at := m.Section(section).Addr + uint64(used)
			if first, _ := m.Pointer(at); first == 0 && bytes.HasPrefix(table[used:], []byte(newHead)) {
				at += 16
				used += newSize
			} else {
				used += oldSize
			}
			address, _ := m.Pointer(at)
			name, _ := m.Pointer(at + 8)
			m.entryNames[address] = m.stringAt(name)
		}
	}
	return m.entryNames
}

// isFortranProcedure tells an external procedure from a C function that ends in an underscore, where there
// is no file to go by. It knows those in which flang compiled a kernel, and takes all in a program of ifx's.
func (m *module) isFortranProcedure(file, function string) bool {
	if file != "" || !strings.HasSuffix(function, "_") {
		return false
	}
	if m.hasFortranKernel == nil {
		m.hasFortranKernel = m.readFortranKernels()
	}
	return m.hasFortranKernel[function] || m.definesFunction(ifxsMain)
}

// readFortranKernels finds the functions of which flang compiled a kernel. That needs no -g: a kernel's code for
// the host is a local symbol, which follows the symbol of its file, and flang gives every file one name.
func (m *image) readFortranKernels() map[string]bool {
	functions := map[string]bool{}
	symbols, _ := m.Symbols()
	var file string
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FILE {
			file = s.Name
		} else if file == flangsFile && elf.ST_BIND(s.Info) == elf.STB_LOCAL && kernelPattern.MatchString(s.Name) {
			functions[readable(s.Name)] = true
		}
	}
	return functions
}
