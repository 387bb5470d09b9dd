package source

import (
	"cmp"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/source/machine"
)

// locate fills in what the module says about an address.
func (m *module) locate(site *Site, at address, dwarfUse DWARFUse) {
	switch at.role {
	case journal.RoleGlobal:
		site.Variable = new(Namer).nameAt(m.globalsIn(at.offset, 1), 0)
	case journal.RoleData:
		site.Globals = m.globalsIn(at.offset, at.bytes)
	default:
		m.locateCall(site, at, dwarfUse)
	}
}

// locateCall is locate for a return address. It asks the call's arguments first, because the compiler's
// line table is often wrong about a pragma, and then the symbols and the debug information.
func (m *module) locateCall(site *Site, at address, dwarfUse DWARFUse) {
	inCall := at.offset - 1 // the return address itself may belong to the next line, or the next function
	isPragma := at.role == journal.RolePragma

	call := m.code.CallBefore(at.offset)
	site.OnCycle = call.OnCycle()
	if isRoutine(call.Import) {
		site.Routine = call.Import
	}
	if position, allocates := allocatorArgument[call.Import]; allocates {
		site.Allocator = call.Argument(position)
	}
	if at.role == journal.RoleCode {
		site.Callee = readable(call.Import)
	}
	var passed pragma
	if isPragma || isRuntimeEntry(call.Import) {
		passed = m.pragmaOf(call)
		site.Frame = passed.Frame
	}

	site.Symbol = m.symbolAt(inCall)
	site.Outlined = isOutlined(site.Symbol)
	called := m.functionAt(call.Address).Name
	site.StartUp = site.Symbol == "main" && (called == flangsMain || called == ifxsMain)
	site.RunsBody = isDataBody(called)
	bySymbol := readable(site.Symbol)

	var frames []Frame
	u := m.unitFor(site, inCall, bySymbol, dwarfUse)
	if u != nil {
		frames = m.debug.frames(u, inCall)
		site.Dir = u.dir
		site.TailCalls = m.tailCallsBehind(call.Target)
		if passed.byIntel {
			site.completeIntels(u, frames[0], passed.ofKernel)
		}
		if passed.ofKernel && isElsewhere(frames[0], site.Function) {
			m.findCallers(site, u, frames)
		} else {
			site.addFrames(frames, isPragma)
		}
		if at.role == journal.RoleCode && site.Line == 0 {
			site.NearLine = u.lineNear(inCall, site.File)
		}
	}
	if passed.ofKernel && passed.File == "" && !site.Partial { // flang passes no file
		site.Parameters = m.parametersOf(passed.kernel)
	}
	site.Function = cmp.Or(site.Function, bySymbol)

	given := site.Function
	if !passed.ofKernel { // a kernel's name has its function in full
		site.Function = instantiated(given, append(frames, Frame{Function: bySymbol}))
		if isTaskBody(site.Symbol) && (len(frames) == 0 || frames[0].Function == "") {
			site.Function = cmp.Or(m.creatorOfTask(inCall, dwarfUse), site.Function)
		}
	}
	m.respell(site, given, passed.byFlang)
	if isPragma && site.Routine == "" {
		site.Lambda, site.LambdaColumn = lambdaOf(site.Frame, u)
	}
}

var allocatorArgument = map[string]int{"omp_alloc": 1, "omp_aligned_alloc": 2, "omp_calloc": 2, "omp_aligned_calloc": 3}

// isRoutine reports whether a function is one of the OpenMP routines that a program calls by name.
func isRoutine(function string) bool {
	return strings.HasPrefix(function, "omp_") || strings.HasPrefix(function, "llvm_omp_")
}

// isRuntimeEntry reports whether a function is one that the compiler calls for a pragma.
func isRuntimeEntry(function string) bool {
	return strings.HasPrefix(function, "__tgt_") || strings.HasPrefix(function, "__kmpc_")
}

func isOutlined(symbol string) bool {
	return strings.Contains(symbol, ".omp_") || strings.Contains(symbol, intelsBody)
}

// IsOutsideTaskBody reports whether the site is known to lie in another function than the body of a task.
func (s *Site) IsOutsideTaskBody() bool { return s.Symbol != "" && !isTaskBody(s.Symbol) }

func isTaskBody(symbol string) bool { return strings.HasPrefix(symbol, ".omp_task_entry.") }

// symbolAt is the linker's name of the function that holds an address.
func (m *module) symbolAt(address uint64) string {
	name := m.functionAt(address).Name
	if name == "" && m.debug != nil && m.debug.separate {
		return m.debug.functionAt(address).Name
	}
	return name
}

// unitFor returns the debug information of an address, or nil if there is none or it is not to be read now.
// It marks a site as Partial if the reading is left for later. bySymbol is the function that holds the address.
func (m *module) unitFor(site *Site, address uint64, bySymbol string, dwarfUse DWARFUse) *unit {
	// Only the debug information has a lambda's place, and the callers and template arguments of an inlined function.
	needed := site.File == "" || closurePattern.MatchString(site.Function) || site.Function != bySymbol
	switch {
	case m.debug.size() <= smallDebugInfo, dwarfUse == DWARFAlways, dwarfUse == DWARFIfNeeded && needed:
		return m.debug.unitAt(address)
	case dwarfUse == DWARFLater:
		site.Partial = true
	}
	return nil
}

// isElsewhere reports whether a frame is known to be neither in a function nor in one of its lambdas.
func isElsewhere(frame Frame, function string) bool {
	holder, _ := holderOf(frame.Function)
	return holder != "" && holder != function && frame.Function != function
}

// findCallers is for a kernel whose call the debug information places in another function.
// clang 19 gives that call no place, so after inlining it has that of some code before it.
func (m *module) findCallers(site *Site, u *unit, misplaced []Frame) {
	if frames := m.debug.inlinedCopy(u, site.Function, site.Offset-1); frames != nil {
		site.addFrames(frames, true)
		return
	}
	site.File = cmp.Or(site.File, misplaced[0].File)
	outermost := misplaced[len(misplaced)-1].Function
	if outermost != "" && outermost != site.Function {
		site.Callers = []Frame{{Function: outermost}}
	}
}

// creatorOfTask names the function that holds the task in whose body an address lies, or returns "".
func (m *module) creatorOfTask(inBody uint64, dwarfUse DWARFUse) string {
	const deepest = 16 // tasks in tasks
	creation, found := m.taskCreation(inBody)
	if !found || m.taskDepth >= deepest {
		return ""
	}
	m.taskDepth++
	defer func() { m.taskDepth-- }()
	var creator Site
	m.locateCall(&creator, address{offset: creation.ReturnAddress}, dwarfUse)
	return creator.Function
}

// taskCreation finds the call that makes the task whose body holds an address.
// clang names a task's body after nothing, but passes it to that call.
func (m *module) taskCreation(inBody uint64) (creation machine.Call, found bool) {
	const bodyArgument = 5 // of __kmpc_omp_task_alloc and __kmpc_omp_target_task_alloc
	body, _, found := m.FunctionBounds(inBody)
	if !found {
		return machine.Call{}, false
	}
	for call := range m.code.CallsThatMayPass(body) {
		if strings.HasSuffix(call.Import, "_task_alloc") && call.Argument(bodyArgument) == body {
			return call, true
		}
	}
	return machine.Call{}, false
}

// instantiated returns the name that a function's kernels have. The one that clang passes to the
// runtime lacks a function's template arguments, and writes those of a class in another way.
func instantiated(function string, frames []Frame) string {
	for _, frame := range frames {
		if frame.Function == function {
			break
		}
		// Only the last names are compared, since clang leaves inline namespaces out.
		if holder, _ := holderOf(frame.Function); holder != "" && lastName(holder) == lastName(function) {
			return holder
		}
	}
	return function
}

// addFrames fills in what a site lacks from the frames of the debug information, innermost first.
func (s *Site) addFrames(frames []Frame, isPragma bool) {
	var inner Frame
	for _, frame := range frames {
		// An outlined body is inlined in a wrapper that the compiler made up, which is no caller.
		isCaller := frame.Function != "" && frame.Function != inner.Function && frame.Line > 0
		if inner == (Frame{}) {
			inner = frame
		} else if isCaller {
			s.Callers = append(s.Callers, frame)
		}
	}
	s.File = cmp.Or(s.File, inner.File)
	s.Function = cmp.Or(s.Function, inner.Function)
	if s.Line > 0 {
		return
	}
	if isPragma {
		s.NearLine = inner.Line
	} else {
		s.Line = inner.Line
	}
}
