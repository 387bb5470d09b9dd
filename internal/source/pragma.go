package source

import (
	"cmp"
	"debug/elf"
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	flangsFile = "FIRModule" // what flang calls every source file, outside the debug information
	flangsMain = "_QQmain"   // and the main program
)

var (
	// ident_t's psource: ;file;function;line;column;;
	identPattern = regexp.MustCompile(`(?s)^;(.*);([^;]*);(\d+);\d+;;$`)
	// A kernel's name, with a counter where one line has several.
	kernelPattern = regexp.MustCompile(`^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(?:_\d+)?(?:_debug__)?$`)
	// flang's names: _QMmoduleFhostPprocedure, where all but the tags is lower case.
	fortranPattern = regexp.MustCompile(`^_Q(?:[MSFPE][a-z0-9_$]*)+$`)
	fortranTags    = regexp.MustCompile(`[A-Z]+`)
)

// pragma reads what the compiler passes to the runtime at a call: the ident_t
// that it fills in with -g, and the entry of a kernel, whose name needs no -g.
func (m *image) pragma(c call) (frame Frame, ofKernel, byFlang bool) {
	if c.first != 0 {
		const psource = 16
		source, _ := m.pointer(c.first + psource)
		if match := identPattern.FindStringSubmatch(m.text(source)); match != nil {
			frame.Line, _ = strconv.Atoi(match[3])
			byFlang = match[1] == flangsFile
			// flang has the right line, but not the file or the function's full name.
			if frame.Line > 0 && !byFlang && match[1] != "unknown" {
				frame.File, frame.Function = match[1], match[2]
			}
		}
	}
	kernel, ofKernel := parseKernel(m.kernel(c.fifth))
	if ofKernel {
		frame.Function, frame.Line = kernel.Function, cmp.Or(frame.Line, kernel.Line)
	}
	return frame, ofKernel, byFlang
}

// parseKernel reads the function and the line in a kernel's name.
func parseKernel(name string) (Frame, bool) {
	match := kernelPattern.FindStringSubmatch(name)
	if match == nil {
		return Frame{}, false
	}
	line, _ := strconv.Atoi(match[2])
	return Frame{Function: readable(match[1]), Line: line}, true
}

// kernel returns the name in the offload entry for an address, or "".
func (m *image) kernel(address uint64) string {
	if address == 0 {
		return ""
	}
	return m.entries()[address]
}

// entries has the names of the offload entries, which are kernels and variables, by their addresses.
func (m *image) entries() map[uint64]string {
	if m.offloadEntries == nil {
		m.offloadEntries = map[uint64]string{}
		m.readEntries("omp_offloading_entries", 32, 0) // up to LLVM 19
		m.readEntries("llvm_offload_entries", 56, 16)
	}
	return m.offloadEntries
}

func (m *image) readEntries(name string, size, addressAt uint64) {
	section := m.Section(name)
	if section == nil {
		return
	}
	data, _ := section.Data()
	for at := addressAt; at-addressAt+size <= uint64(len(data)); at += size {
		address, _ := m.pointer(section.Addr + at)
		entryName, _ := m.pointer(section.Addr + at + 8)
		m.offloadEntries[address] = m.text(entryName)
	}
}

// readable turns a symbol into the name of the function that the user wrote.
func readable(symbol string) string {
	// The compiler names an outlined body after its function, or after nothing.
	name, _, _ := strings.Cut(symbol, ".")
	if match := kernelPattern.FindStringSubmatch(name); match != nil {
		name = match[1]
	}
	switch {
	case name == flangsMain:
		return "main"
	case fortranPattern.MatchString(name):
		return strings.TrimPrefix(fortranTags.ReplaceAllString(name[len("_Q"):], "::"), "::")
	}
	const longest = 15 // as a power of two; a portability layer puts the lambda after kilobytes of policies
	return demangle.Filter(name, demangle.NoParams, demangle.MaxLength(longest))
}

// isFortranProcedure tells an external procedure from a C function that ends in an underscore, where there is no file to go by.
func (m *image) isFortranProcedure(file, function string) bool {
	return file == "" && strings.HasSuffix(function, "_") && m.hasFortranKernel(function)
}

// hasFortranKernel reports whether flang compiled a kernel of a function. That needs no -g:
// the kernel's code for the host is a local symbol, and flang gives every file one name.
func (m *image) hasFortranKernel(function string) bool {
	if m.fortran == nil {
		m.fortran = map[string]bool{}
		symbols, _ := m.Symbols()
		var file string
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_FILE {
				file = s.Name
			} else if file == flangsFile && elf.ST_BIND(s.Info) == elf.STB_LOCAL && kernelPattern.MatchString(s.Name) {
				m.fortran[readable(s.Name)] = true
			}
		}
	}
	return m.fortran[function]
}
