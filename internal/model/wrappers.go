package model

import (
	"slices"
	"strings"
	"sync/atomic"

	"omptel/internal/source"
)

// Wrappers are the functions of a portability layer. Their work is charged to
// the first frame outside them. Several processes may be read with one at a time.
type Wrappers struct {
	Patterns []string // for MatchSite
	// KeepApart gives a call one site for each pragma that it reaches, which is that site's Wrapped.
	KeepApart bool

	matched, lackedStack, lackedUnwindTable, lackedCaller atomic.Bool
}

func (w *Wrappers) match(site *source.Site) bool { return matchAny(w.Patterns, site, false) }

// caller returns the site that is charged for the work of a site.
func (w *Wrappers) caller(site *source.Site, stack *Stack) *source.Site {
	if !w.match(site) {
		return site
	}
	w.matched.Store(true)
	frames := stack.Frames()
	if len(frames) == 0 { // what the site was inlined in is known even so
		for _, frame := range site.Callers {
			frames = append(frames, &source.Site{Frame: frame, Dir: site.Dir, Module: site.Module})
		}
	}
	// The innermost frame of a nowait region is its task's, whose line may be unknown.
	i := slices.IndexFunc(frames, func(f *source.Site) bool { return f.Function != site.Function && !w.match(f) })
	if i < 0 {
		switch {
		case stack == nil:
			w.lackedStack.Store(true)
		case stack.endsWithoutUnwindTable():
			w.lackedUnwindTable.Store(true)
		default:
			w.lackedCaller.Store(true)
		}
		return site
	}
	outside := *frames[i]
	outside.Routine = site.Routine
	outside.Lambda = nil
	if w.KeepApart {
		outside.Wrapped = site
	}
	return &outside
}

// Warnings says where the patterns have not done what was asked, once all processes have been read.
func (w *Wrappers) Warnings() []string {
	switch {
	case w == nil:
	case !w.matched.Load():
		return []string{"no pragma or memory routine is in a wrapper that matches " +
			strings.Join(w.Patterns, " or ") +
			"; report --by caller shows the functions, of which the innermost must match"}
	case w.lackedStack.Load():
		return []string{"some work stays at its wrapper, since no caller outside is known; " +
			"omptel run and OMPTEL_STACKS=1 record the callers"}
	case w.lackedUnwindTable.Load():
		return []string{"some work stays at its wrapper, since its stack ends in a function without an unwind table; " +
			"compile the wrappers with -Xflang -mllvm -Xflang -disable-nounwind-inference for flang, " +
			"or -fasynchronous-unwind-tables for clang"}
	case w.lackedCaller.Load():
		return []string{"some work stays at its wrapper, since all the calls on its stack match; " +
			"that of a deferred task ends at the task"}
	}
	return nil
}
