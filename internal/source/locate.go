package source

import (
	"cmp"
	"strings"

	"omptel/internal/journal"
)

// locate asks the call site first, because the compiler's line table is often
// wrong about a pragma, and then the debug information and the symbols.
func (m *module) locate(site *Site, at address, dwarfUse DWARFUse) {
	switch at.role {
	case journal.RoleGlobal:
		site.Variable = new(Namer).nameAt(m.globalsIn(at.offset, 1), 0)
		return
	case journal.RoleData:
		site.Globals = m.globalsIn(at.offset, at.bytes)
		return
	}
	call := m.callAt(at.offset)
	site.OnCycle = call.onCycle
	if strings.HasPrefix(strings.TrimPrefix(call.callee, "llvm_"), "omp_") {
		site.Routine = call.callee
	}
	var ofKernel, byFlang bool
	if toRuntime := strings.HasPrefix(call.callee, "__tgt_") || strings.HasPrefix(call.callee, "__kmpc_"); toRuntime || at.role == journal.RolePragma {
		site.Frame, ofKernel, byFlang = m.pragma(call)
	}
	symbol := m.symbolAt(at.offset - 1)
	site.Symbol = symbol
	site.Outlined = isOutlined(symbol)
	site.StartUp = symbol == "main" && m.functionName(call.target) == flangsMain
	// Only the debug information has a lambda's place, and the callers and template arguments of an inlined function.
	needed := site.File == "" || closurePattern.MatchString(site.Function) || site.Function != readable(symbol)

	var u *unit
	switch cheap := m.debug.size() <= cheapDebugInfo; {
	case cheap, dwarfUse == DWARFAlways, dwarfUse == DWARFIfNeeded && needed:
		u = m.debug.unitAt(at.offset - 1)
	case dwarfUse == DWARFLater:
		site.Partial = true
	}
	var frames []Frame
	if u != nil {
		frames, site.Dir = m.debug.frames(u, at.offset-1), u.dir
		site.TailCalls = m.tailCallsBehind(call)
		if holder, _ := holderOf(frames[0].Function); ofKernel && holder != "" && holder != site.Function && frames[0].Function != site.Function {
			m.findCallers(site, u, frames)
		} else {
			site.merge(frames, at.role == journal.RolePragma)
		}
	}
	site.Function = cmp.Or(site.Function, readable(symbol))

	given := site.Function
	if !ofKernel {
		site.Function = instantiated(given, append(frames, Frame{Function: readable(symbol)}))
	}
	if isTaskBody(symbol) && !ofKernel && (len(frames) == 0 || frames[0].Function == "") {
		site.Function = cmp.Or(m.creatorOfTask(at, dwarfUse), site.Function)
	}
	site.respell(given, byFlang || m.isFortranProcedure(site.File, given))
	if at.role == journal.RolePragma && site.Routine == "" {
		site.Lambda, site.LambdaColumn = lambdaOf(site.Frame, u)
	}
}

// symbolAt is the linker's name of the function that holds an address.
func (m *module) symbolAt(address uint64) string {
	return cmp.Or(m.functionName(address), m.debug.functionName(address))
}

// findCallers is for a kernel whose call the debug information places in another function.
// clang 19 gives that call no place, so after inlining it has that of some code before it.
func (m *module) findCallers(site *Site, u *unit, misplaced []Frame) {
	if frames := m.debug.inlinedCopy(u, site.Function, site.Offset-1); frames != nil {
		site.merge(frames, true)
		return
	}
	site.File = cmp.Or(site.File, misplaced[0].File)
	if outermost := misplaced[len(misplaced)-1]; outermost.Function != "" && outermost.Function != site.Function {
		site.Callers = []Frame{{Function: outermost.Function}}
	}
}

func isOutlined(symbol string) bool { return strings.Contains(symbol, ".omp_") }

func isTaskBody(symbol string) bool { return strings.HasPrefix(symbol, ".omp_task_entry.") }

// creatorOfTask names the function that holds the task in whose body an address lies.
func (m *module) creatorOfTask(at address, dwarfUse DWARFUse) string {
	const deepest = 16 // tasks in tasks
	creation, found := m.taskCreation(at.offset - 1)
	if !found || m.taskDepth >= deepest {
		return ""
	}
	m.taskDepth++
	defer func() { m.taskDepth-- }()
	var creator Site
	m.locate(&creator, address{offset: creation}, dwarfUse)
	return creator.Function
}

// instantiated returns the name that a function's kernels have. The one that clang passes to the
// runtime lacks a function's template arguments, and writes those of a class in another way.
func instantiated(function string, frames []Frame) string {
	for _, frame := range frames {
		if frame.Function == function {
			break
		}
		if holder, _ := holderOf(frame.Function); sameTemplate(holder, function) {
			return holder
		}
	}
	return function
}

// sameTemplate compares only the last names, since clang leaves inline namespaces out.
func sameTemplate(a, b string) bool { return a != "" && lastName(a) == lastName(b) }

// lastName is a function's name without its scopes, template arguments and ABI tags.
func lastName(function string) string {
	list := scopes(function)
	name, _, _ := strings.Cut(list[len(list)-1].name, "[abi:")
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
