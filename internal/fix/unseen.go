package fix

import (
	"slices"

	"omptel/internal/source/outline"
)

// This file marks what the text says that a statement may do, as far as the run has not shown what it does.

// possible turns what has been seen into what may be.
func possible(seen flags) flags {
	return choose(seen&reads != 0, mayRead, 0) | choose(seen&writes != 0, mayWrite, 0)
}

// settle makes all the flags count.
func settle(f flags) flags { return (f | f>>couldShift | f>>memberShift) & sure }

// markMention takes the text's word even for a statement that ran without touching the array, since its pointer or
// its length may be another on other input. Only under a shared name does that show that it is for other objects.
func (m *marks) markMention(x mention, isShared bool) {
	s, seen := x.at, m.of(x.at).own&(reads|writes)
	if s.Kind == outline.Label {
		s = s.Parent
	}
	switch {
	case m.kernelAround(s) != nil || s.Target() != "":
		m.markDirective(s, x.may)
	case s.Kind == outline.Directive, x.may == 0, seen == 0 && m.of(x.at).own&served != 0:
	case !m.hasRun(x.at):
		m.add(s, x.may)
	case seen != 0:
		m.spread(s, possible(seen)<<choose(isShared, memberShift, 0)|x.may&rebinds, false)
	case isShared:
		m.add(s, x.may&rebinds)
		m.spread(s, x.may<<couldShift, false)
	default:
		m.add(s, x.may&^mayEnd)
	}
}

// markExits lets each exit read the array, if code that runs then may.
func (m *marks) markExits() {
	m.isStray = m.isStray || m.aliases.hasAtExit
	for _, s := range m.aliases.exits {
		if m.isStray && m.kernelAround(s) == nil {
			m.at(s).own |= mayRead
			m.spread(s, mayRead, true)
		}
	}
}

// markDirective takes what the text of a construct, or of what it calls, may do.
func (m *marks) markDirective(s *statement, may flags) {
	directive := s
	if kernel := m.kernelAround(s); kernel != nil {
		directive = kernel
	}
	seen := m.constructs[directive]
	hasCopied := slices.ContainsFunc(seen, func(c *construct) bool { return c.copies })
	f := onDevice | m.judge(directive)
	if directive.Target() == "update" {
		if hasCopied || !m.copies(directive, "to") {
			return
		}
		f = mayRead // it has sent nothing so far, and will now
	}
	if s.Kind != outline.Directive && may&mayWrite != 0 {
		m.add(directive, kernelWrites)
		hasWritten := slices.ContainsFunc(seen, func(c *construct) bool { return c.writes })
		if !hasWritten && m.copies(directive, "to") && !m.copies(directive, "from", "tofrom") {
			m.at(directive).why = "may write it without a copy back, and the next kernel would see that"
			f |= unsafe
		}
	}
	if seen == nil && m.launched[directive] {
		m.spread(directive, f<<couldShift, false)
	} else {
		m.add(directive, f|choose(seen == nil && m.copies(directive, "map"), isUnseen, 0))
	}
}

// naming lists a directive's clauses that may name the array.
func (m *marks) naming(directive *statement) []outline.Clause {
	return slices.DeleteFunc(directive.Clauses(), func(c outline.Clause) bool {
		return !slices.ContainsFunc(c.Items, func(item outline.Span) bool {
			base, _ := outline.CutSection(item.Words)
			at := ownName(base, directive.File.IsFortran())
			if at < 0 {
				return false
			}
			k, _ := m.aliases.keyAt(base, at, directive)
			return m.names.has[k]
		})
	})
}

// copies reports whether a directive has the array with one of some map types, or in a clause of that name.
func (m *marks) copies(directive *statement, types ...string) bool {
	return slices.ContainsFunc(m.naming(directive), func(c outline.Clause) bool {
		return c.Says(types...) || slices.Contains(types, c.Name)
	})
}

// judge returns unsafe for a construct that would not do the same if the array stayed mapped.
func (m *marks) judge(directive *statement) flags {
	mark := m.at(directive)
	isConditional := func(c outline.Clause) bool { return c.Name == "if" && (c.Modifiers == nil || c.Says("target")) }
	switch {
	case mark.why != "":
	case slices.ContainsFunc(directive.Clauses(), isConditional):
		mark.why = "has an if clause, and may work on the host's copy"
	case m.copies(directive, "always"):
		mark.why = "copies it with always"
	case m.copies(directive, "delete"):
		mark.why = "unmaps it with delete"
	default:
		return 0
	}
	return unsafe
}

func (m *marks) add(s *statement, f flags) {
	m.at(s).own |= f
	m.spread(s, f, false)
}

// spread passes flags on to all that holds a statement, and to the calls that may lead there with the array.
func (m *marks) spread(s *statement, f flags, isOpen bool) {
	routine := m.climb(s, f)
	calls, done := m.names.entered[routine], &m.at(routine).spread[0]
	isOpen = isOpen || m.opens[routine] || routine.Name == ""
	if isOpen {
		calls, done = m.aliases.callersOf(routine), &m.at(routine).spread[1]
	}
	f &^= *done | allocated | freed
	if f == 0 {
		return
	}
	*done |= f
	for _, call := range calls {
		if m.kernelAround(call) != nil {
			m.markDirective(call, settle(f))
			continue
		}
		m.link(call, routine)
		if settle(f)&onDevice != 0 && !m.at(call).isSeen && !m.hasRun(call) {
			m.add(call, isUnseen)
		}
		if f > sure && !m.at(call).isSeen && !m.hasRun(call) {
			m.at(call).own |= f >> couldShift & sure
			m.at(call).why = "did not run, and calls a construct that needs it unmapped"
			m.spread(call, settle(f), isOpen)
		} else {
			m.spread(call, f, isOpen)
		}
	}
}

// hasRun reports whether all of a statement's own code ran after the array was first mapped.
func (m *marks) hasRun(s *statement) bool {
	for _, a := range m.arrays {
		for process, since := range a.windows {
			hasCode, isWhole := false, true
			for line := s.HeadFirst; line <= s.HeadLast; line++ {
				lastRan, isCode := process.whole[place{s.File.Path, line}]
				hasCode, isWhole = hasCode || isCode, isWhole && (!isCode || lastRan > since)
			}
			if hasCode && isWhole {
				return true
			}
		}
	}
	return false
}

// hasBegun reports whether any code of a statement ever ran, or of its routine.
func (m *marks) hasBegun(s *statement) bool {
	for process := range m.arrays[0].windows {
		for line := s.First; line <= s.Last; line++ {
			if process.part[place{s.File.Path, line}] {
				return true
			}
		}
	}
	return m.of(s).isSeen
}
