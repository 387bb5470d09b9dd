// Package source turns a module and an offset into a place in the source, and keeps the answers
// in a file beside the journal. It imports journal, text and its own sub-packages.
//
// A Resolver answers for one journal, from the programs and libraries that Modules keeps open. locate.go combines
// what their symbols and their DWARF say with what package machine reads in their code. kernels.go lists the target
// constructs that they hold, whether or not those ran. file.go reads the source files themselves, which package
// syntax cuts into tokens, and package fingerprint hashes for baselines.
package source

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"omptel/internal/text"
)

// Frame is a place in the source. Any part may be unknown.
type Frame struct {
	File     string `json:"file,omitempty"` // as the compiler was given it
	Line     int    `json:"line,omitempty"`
	Function string `json:"function,omitempty"`
}

// ShortName is the function's name for people; see the function ShortName.
func (f Frame) ShortName() string { return ShortName(f.Function) }

// PathIn is the file's path, given the folder in which the compiler ran.
func (f Frame) PathIn(dir string) string {
	if f.File == "" || path.IsAbs(f.File) {
		return f.File
	}
	return path.Join(dir, f.File)
}

// Site is what is known about a code address.
type Site struct {
	Frame
	// Alias is the compiler's or the linker's spelling of the function, where that differs. Patterns may use it.
	Alias string `json:"alias,omitempty"`
	Dir   string `json:"dir,omitempty"` // where the compiler ran
	// NearLine is the line table's answer for a pragma that nothing confirms.
	// It is often wrong, so Line is then 0.
	NearLine int     `json:"near_line,omitempty"`
	Callers  []Frame `json:"inlined_in,omitempty"`
	// Lambda is where the lambda stands that the pragma's function was instantiated on, and the
	// function that holds it. Without debug information it has only the function.
	Lambda *Frame `json:"lambda,omitempty"`
	// LambdaColumn is where on its line the lambda begins, in bytes from 1.
	LambdaColumn int    `json:"lambda_column,omitempty"`
	Routine      string `json:"routine,omitempty"`   // the OpenMP routine, or MPI's function, that is called here
	Allocator    uint64 `json:"allocator,omitempty"` // the handle that omp_alloc or its like is given, if a constant
	// Callee is the library's function that is called here. Only the observer's sites have it.
	Callee   string `json:"callee,omitempty"`
	Variable string `json:"variable,omitempty"` // where the address is of data
	Module   string `json:"module,omitempty"`
	Offset   uint64 `json:"offset,omitempty"`
	// Globals are the variables that overlap a piece of a module's data, which lay at Start in the process.
	Globals []Global `json:"globals,omitempty"`
	Start   uint64   `json:"start,omitempty"`
	// Parameters has, for the launch of a Fortran kernel, lists that each have some of its parameters, in their order.
	Parameters [][]Parameter `json:"parameters,omitempty"`
	// Symbol is the linker's name of the function whose machine code holds the address.
	Symbol string `json:"symbol,omitempty"`
	// TailCalls has, for a return address, the calls that a stack lacks if its next inner frame is not in the function
	// that is called here. The key is that frame's Symbol. The calls are innermost first, and in this site's module.
	TailCalls map[string][]*Site `json:"tail_calls,omitempty"`
	// Outlined says that the address is in the body of a task or a parallel region, which the compiler made a function.
	Outlined bool `json:"outlined,omitempty"`
	// StartUp says that this is the call of a Fortran main program, in a function that the compiler made up.
	StartUp bool `json:"start_up,omitempty"`
	// RunsBody says that this is the call of a target data construct's body, which Intel's compilers make a function.
	RunsBody bool `json:"runs_body,omitempty"`
	// OnCycle says that the machine code can come back to this call without leaving the function.
	OnCycle bool `json:"on_cycle,omitempty"`
	// Built is when the module's file was written, in Unix nanoseconds. A source file that is newer may be another.
	Built int64 `json:"built,omitempty"`
	// Partial says that the debug information was too large to read inside the program.
	Partial bool `json:"partial,omitempty"`
	// Wrapped is, for a call of a wrapper, the site inside it whose work the call is charged with.
	Wrapped *Site `json:"-"`
	// Files is where the site's source files are kept: in the Modules that it came from. It may be nil.
	Files *Files `json:"-"`
}

// useFiles makes a site and its tail calls read their source through a cache.
func (s *Site) useFiles(files *Files) {
	s.Files = files
	for _, calls := range s.TailCalls {
		for _, call := range calls {
			if call != nil { // the stored sites may be damaged
				call.Files = files
			}
		}
	}
}

// Path is the source file's absolute path, as far as it is known.
func (s *Site) Path() string { return s.PathIn(s.Dir) }

// Identity is equal for all the addresses of one line, in any process: one
// pragma in an unrolled loop has several.
func (s *Site) Identity() Frame {
	key := Frame{File: s.Path(), Line: s.Line, Function: s.Function + " " + s.Routine}
	if s.Line == 0 {
		key.File = s.Address()
	} else if key.File != "" {
		key.File = path.Clean(key.File) // two files may include one header as a/../h and b/../h
	}
	// The lambdas of two files may have one name, and a long name is cut.
	if s.Lambda != nil {
		key.Function += fmt.Sprint(*s.Lambda)
	}
	if s.Wrapped != nil {
		key.Function += fmt.Sprint(s.Wrapped.Identity())
	}
	return key
}

// Address is the site as module+0xoffset.
func (s *Site) Address() string {
	if s.Module == "" && s.Offset == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%s+%#x", cmp.Or(s.Module, "?"), s.Offset)
}

// Where is the shortest true description of the place, such as heat.c:31. A lambda's kernel is at the lambda.
func (s *Site) Where() string {
	switch {
	case s.Lambda != nil && s.Lambda.Line > 0:
		return fmt.Sprintf("%s:%d", path.Base(s.Lambda.File), s.Lambda.Line)
	case s.Lambda != nil:
		return s.Address()
	case s.File != "" && s.Line > 0:
		return path.Base(s.File) + ":" + strconv.Itoa(s.Line)
	case s.File != "" && s.NearLine > 0:
		return fmt.Sprintf("%s:~%d", path.Base(s.File), s.NearLine)
	case s.Line > 0:
		return fmt.Sprintf("line %d", s.Line)
	}
	return s.Address()
}

// Name is the function for people: its short name, or for a lambda's kernel such as "lambda in main".
func (s *Site) Name() string {
	if s.Lambda != nil {
		return lambdaIn(s.Lambda.Function)
	}
	return s.ShortName()
}

// Label is the name and the place.
func (s *Site) Label() string { return strings.TrimSpace(s.Name() + " " + s.Where()) }

// Brief is Label for a sentence. A long name loses its template arguments, and then its middle.
func (s *Site) Brief() string {
	const longest = 40
	name := s.Name()
	if len(name) > longest {
		name = text.Shorten(WithoutTemplateArguments(name), longest)
	}
	return strings.TrimSpace(name + " " + text.Shorten(s.Where(), 2*longest))
}

// respell gives the functions omptel's spelling, and keeps the one that was given as the alias.
func (s *Site) respell(given string, byFlang bool) {
	if byFlang {
		s.Function = fortranProcedure(s.Function)
	} else {
		s.Function = Spell(s.File, s.Function)
	}
	if given != s.Function {
		s.Alias = given
	}
	for i, caller := range s.Callers {
		s.Callers[i].Function = Spell(caller.File, caller.Function)
	}
}

// clean makes the strings fit for JSON and OTLP, so that they survive being stored.
func (s *Site) clean() {
	fields := []*string{&s.File, &s.Function, &s.Alias, &s.Dir, &s.Routine, &s.Variable, &s.Module, &s.Symbol, &s.Callee}
	if s.Lambda != nil {
		fields = append(fields, &s.Lambda.File, &s.Lambda.Function)
	}
	for i := range s.Callers {
		fields = append(fields, &s.Callers[i].File, &s.Callers[i].Function)
	}
	for _, field := range fields {
		*field = cleaned(*field)
	}
}

// cleaned makes a string valid UTF-8, and cuts a long one.
func cleaned(s string) string {
	const longest = 1024
	return text.Shorten(text.Valid(s), longest)
}
