package source

import (
	"slices"
	"strings"

	"omptel/internal/source/machine"
)

// This file has the ways in which icx, icpx and ifx place a pragma and name their functions.
// ifx.go has Fortran's names.

const (
	// Intel's compilers call this before each construct, with the text of an ident_t. That has the pragma's own line,
	// while the construct's real ident_t may have a line of its body.
	pushLocation = "__tgt_push_code_location"

	// An outlined body has its function's symbol, then this, and then its construct.
	intelsBody     = ".DIR.OMP."
	intelsDataBody = intelsBody + "TARGET.DATA."
)

// hasIntelsPragmas reports whether one of Intel's compilers made some of the module's target constructs.
func (m *image) hasIntelsPragmas() bool {
	if m.pushesLocations == nil {
		m.Pointer(0) // which reads the relocations
		isPush := func(r relocation) bool { return r.symbol == pushLocation }
		m.pushesLocations = new(slices.ContainsFunc(m.relocations, isPush))
	}
	return *m.pushesLocations
}

// intelsPragma returns the place that the program announces before a call of the runtime, if it does.
func (m *image) intelsPragma(call machine.Call) (p pragma, found bool) {
	if !m.hasIntelsPragmas() || !strings.HasPrefix(call.Import, "__tgt_") {
		return p, false
	}
	text := call.Previous(pushLocation).Argument(0)
	if text == 0 {
		return p, false
	}
	p = parseIdent(m.stringAt(text))
	p.byIntel = true
	return p, true
}

// withoutBodyMark gives the function whose outlined body has a name, or else that name.
func withoutBodyMark(name string) string {
	if symbol, _, isBody := strings.Cut(name, intelsBody); isBody {
		return readable(symbol)
	}
	return name
}

// completeIntels gives a pragma the file and the function that clang would. Intel's compilers make the file absolute,
// and leave out the function's scopes. frame is the debug information's for the call.
func (s *Site) completeIntels(u *unit, frame Frame, ofKernel bool) {
	if u.isSameFile(s.File, frame.File) {
		s.File = frame.File
	}
	if holder, _ := holderOf(frame.Function); holder != "" && !ofKernel {
		parts := nameParts(holder)
		parts[len(parts)-1].arguments = "" // a baseline has clang's name, without those; instantiated puts them back
		s.Function = joinName(parts, func(string) bool { return true })
	}
}

// isDataBody reports whether a symbol is the body of a target data construct. That is a function only
// with Intel's compilers, so its call is left out of a stack.
func isDataBody(symbol string) bool { return strings.Contains(symbol, intelsDataBody) }
