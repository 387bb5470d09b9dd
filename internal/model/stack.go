package model

import (
	"slices"
	"strings"
	"sync"

	"omptel/internal/source"
)

// Stack is the host's calls that led to a region. A nil one is empty.
type Stack struct {
	Cut bool // its outer calls are missing

	numbers []uint32 // of the return addresses' sites, innermost first
	frames  func() []*source.Site
}

func newStack(numbers []uint32, resolve func(uint32) *source.Site) *Stack {
	return &Stack{numbers: numbers, frames: sync.OnceValue(func() []*source.Site { return expand(numbers, resolve) })}
}

// Innermost returns the number of the innermost call's site, if there is a call.
func (s *Stack) Innermost() (number uint32, ok bool) {
	if s == nil || len(s.numbers) == 0 {
		return 0, false
	}
	return s.numbers[0], true
}

// Frames lists the calls, innermost first, with those that were inlined and
// without the C library's start-up. They are resolved on first use.
func (s *Stack) Frames() []*source.Site {
	if s == nil {
		return nil
	}
	return s.frames()
}

func expand(numbers []uint32, resolve func(uint32) *source.Site) (frames []*source.Site) {
	for _, number := range numbers {
		site := resolve(number)
		if site.Lambda != nil { // the lambda's place is further out
			site = new(*site)
			site.Lambda = nil
		}
		frames = append(frames, site)
		for _, caller := range site.Callers {
			frame := &source.Site{Frame: caller, Dir: site.Dir, Module: site.Module}
			if caller.Line == 0 {
				frame.Offset = site.Offset
			}
			frames = append(frames, frame)
		}
	}
	for len(frames) > 0 && isStartUp(frames[len(frames)-1]) {
		frames = frames[:len(frames)-1]
	}
	// A task's body and the call that runs it are at the same pragma.
	return slices.CompactFunc(frames, func(a, b *source.Site) bool { return a.Line > 0 && a.Frame == b.Frame && a.Offset != b.Offset })
}

func isStartUp(s *source.Site) bool {
	return s.Function == "_start" || strings.HasPrefix(s.Module, "libc.so") || strings.HasPrefix(s.Module, "libc-") ||
		strings.HasPrefix(s.Module, "libpthread")
}
