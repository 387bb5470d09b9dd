package model

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"omptel/internal/source"
)

// CutMark stands in the place of the calls that a stack lacks.
const CutMark = "(outer calls unknown)"

// Stack is the host's calls that led to a region or a memory routine. A nil one is empty.
type Stack struct {
	Cut bool // its outer calls are missing

	number  uint64
	numbers []uint32 // of the return addresses' sites, innermost first
	resolve func(uint32) *source.Site
	frames  func() []*source.Site
	trace   func() string
}

// LostStack stands for one whose record is damaged.
var LostStack = newStack(nil, true, nil)

func newStack(numbers []uint32, cut bool, resolve func(uint32) *source.Site) *Stack {
	s := &Stack{Cut: cut, numbers: numbers, resolve: resolve}
	s.frames = sync.OnceValue(func() []*source.Site { return expand(numbers, resolve) })
	s.trace = sync.OnceValue(s.describe)
	return s
}

// Number tells a process's stacks apart, for a hash. It is 0 for one that no record has.
func (s *Stack) Number() uint64 {
	if s == nil {
		return 0
	}
	return s.number
}

// Trace is the stack as text, with a line for each frame.
func (s *Stack) Trace() string {
	if s == nil {
		return ""
	}
	return s.trace()
}

func (s *Stack) describe() string {
	const longest = 8 << 10
	var out strings.Builder
	for _, frame := range s.Frames() {
		if out.Len() >= longest {
			return out.String() + CutMark
		}
		out.WriteString(frame.Label() + "\n")
	}
	if s.Cut {
		out.WriteString(CutMark)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// Innermost returns the number of the innermost call's site, if there is a call.
func (s *Stack) Innermost() (number uint32, ok bool) {
	if s == nil || len(s.numbers) == 0 {
		return 0, false
	}
	return s.numbers[0], true
}

// Frames lists the calls, innermost first, with those that were inlined or were tail calls, and
// without the C library's start-up. They are resolved on first use.
func (s *Stack) Frames() []*source.Site {
	if s == nil {
		return nil
	}
	return s.frames()
}

// CallersOf is Frames from the caller of a span's site outwards. Under a wrapper the site
// is an outer frame. Otherwise it stands for the innermost, which may lack its line.
func (s *Stack) CallersOf(site *source.Site) []*source.Site {
	frames := s.Frames()
	at := slices.IndexFunc(frames, func(f *source.Site) bool { return f.Frame == site.Frame })
	if at < 0 && len(frames) > 0 && frames[0].Function == site.Function {
		at = 0
	}
	return frames[at+1:]
}

func expand(numbers []uint32, resolve func(uint32) *source.Site) (frames []*source.Site) {
	inBody := false
	for _, site := range withTailCalls(numbers, resolve) {
		if site.Lambda != nil { // the lambda's place is further out
			site = new(*site)
			site.Lambda = nil
		}
		// A construct's body and the call that runs it may be at the same pragma.
		if !inBody || !site.RunsBody && (site.Line == 0 || site.Frame != frames[len(frames)-1].Frame) {
			frames = append(frames, site)
		}
		inBody = site.Outlined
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
	return frames
}

// withTailCalls resolves return addresses, and puts the tail calls between them that are known to have been made.
func withTailCalls(numbers []uint32, resolve func(uint32) *source.Site) (sites []*source.Site) {
	for _, number := range numbers {
		site := resolve(number)
		if len(sites) > 0 {
			for _, call := range site.TailCalls[sites[len(sites)-1].Symbol] {
				if call != nil { // the stored sites may be damaged
					call = new(*call)
					call.Module, call.Built = site.Module, site.Built
					sites = append(sites, call)
				}
			}
		}
		sites = append(sites, site)
	}
	return sites
}

// endsWithoutUnwindTable reports whether the stack is cut at a function that the walk could not get past.
// The other causes of a cut are the body of a deferred task, and the recorder's limit.
func (s *Stack) endsWithoutUnwindTable() bool {
	const deep = 256 // half of that limit, which also counts the runtime's frames
	if s == nil || !s.Cut || len(s.numbers) == 0 || len(s.numbers) >= deep {
		return false
	}
	return !s.resolve(s.numbers[len(s.numbers)-1]).Outlined
}

func isStartUp(s *source.Site) bool {
	return s.StartUp || s.Function == "_start" || source.IsLibc(s.Module)
}

// OwnFrames is Frames in the user's own code: without those that have no line or lie in a system's header, unless
// all do, and without the repeats that a construct's outlined bodies leave.
func (s *Stack) OwnFrames() (own []*source.Site) {
	for _, frame := range s.Frames() {
		isRepeat := len(own) > 0 && frame.Line == own[len(own)-1].Line && frame.Path() == own[len(own)-1].Path()
		if frame.Line+frame.NearLine > 0 && !isSystemHeader(frame.Path()) && !isRepeat {
			own = append(own, frame)
		}
	}
	if own == nil {
		return s.Frames()
	}
	return own
}

// Own is the first of OwnFrames, or nil.
func (s *Stack) Own() *source.Site {
	if own := s.OwnFrames(); len(own) > 0 {
		return own[0]
	}
	return nil
}

// Kernel is the target construct within which the stack lies, or nil.
func (s *Stack) Kernel() *source.Site {
	if s == nil {
		return nil
	}
	for _, number := range s.numbers {
		if call := s.resolve(number); strings.HasPrefix(call.Callee, "__tgt_target_kernel") {
			return call
		}
	}
	return nil
}

var systemHeader = regexp.MustCompile(`^/usr/include/|/include/c\+\+/|/lib/clang/\d+/include/`)

func isSystemHeader(path string) bool { return systemHeader.MatchString(filepath.Clean(path)) }
