package hoist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/source/outline"
)

// frame is a frame of a stack, with its source if that is at hand.
type frame struct {
	site      *source.Site
	statement *outline.Statement
	// onCycle says that the machine code shows a loop, which is this frame's or that of a frame inlined in it.
	onCycle bool
	unread  bool // it is the user's, and its source is not at hand
}

// isSystem reports whether a file is one that the user does not edit.
func isSystem(path string) bool {
	return strings.HasPrefix(path, "/usr/include/") || strings.HasPrefix(path, "/usr/lib/") ||
		strings.Contains(path, "/include/c++/")
}

// framesOf finds the statement of each frame of a stack.
func framesOf(stack []*source.Site) []frame {
	frames := make([]frame, len(stack))
	var call *source.Site // the frame with an address, which stands for those that it was inlined in
	inlined := 0          // how many of those are still to come
	for i, site := range stack {
		inlined--
		if inlined < 0 || site.Built != 0 {
			call = site
			inlined = len(site.Callers)
		}
		frames[i] = frame{site: site, onCycle: call.OnCycle && inlined == 0}
		if site.Line == 0 || isSystem(site.Path()) {
			continue
		}
		file := open(site, call)
		frames[i].statement = statementAt(file, site.Line, calleeOf(stack, i))
		frames[i].unread = file == nil && site.File != ""
	}
	return frames
}

// open returns a site's source file, or nil if it is missing, too large, not understood, or newer than the program.
// call is the frame with an address that the site was inlined in, or the site itself.
func open(site, call *source.Site) *outline.File {
	const largest = 8 << 20 // since a trace may name any file
	saved := call.ReadFile(site.Path(), largest)
	if saved == nil {
		return nil
	}
	return source.Parsed(saved, func(text string) *outline.File { return outline.Parse(site.Path(), text) })
}

// statementAt finds the statement on a line that is a directive or may be a call.
// Among several, it takes one with the callee's name.
func statementAt(f *outline.File, line int, callee string) (found *outline.Statement) {
	if f == nil {
		return nil
	}
	if f.IsFortran() {
		callee = strings.ToLower(callee)
	}
	named := false
	for _, s := range f.At(line) {
		if s.Words.Has(callee) {
			found, named = s, true
		} else if !named && (s.Kind == outline.Directive || callee != "" && len(s.Calls()) > 0) {
			found = s
		}
	}
	return found
}

// loops lists those that repeat a frame's statement within its routine, outermost first.
func (f frame) loops() []*outline.Statement {
	return slices.DeleteFunc(f.statement.Path(), func(s *outline.Statement) bool { return s.Kind != outline.Loop })
}

// calleeOf is the plain name of what a frame calls: "" for a pragma, and "?" for a function without a name.
func calleeOf(stack []*source.Site, i int) string {
	if i == 0 {
		return stack[0].Routine
	}
	return plainName(stack[i-1])
}

func plainName(site *source.Site) string {
	name := source.WithoutTemplateArguments(site.Function)
	return cmp.Or(name[strings.LastIndex(name, ":")+1:], "?")
}

// Loop is what repeats a construct. The zero value is an unknown one.
type Loop struct {
	Site *source.Site // the call or the pragma that the innermost loop holds
	Line int          // of the outermost loop around that in its function; 0 without the source
	Nest string       // equal for the constructs of one nest of loops, which need one remedy between them
	// Unread is a file in which an unknown loop may be, and which is not there as it was built.
	Unread string

	statement *outline.Statement // at Line
}

// Construct is a directive or a call of a memory routine, as one stack reaches it.
type Construct struct {
	Loop Loop

	frames []frame
	loop   int // the index of the Loop's frame, or -1
}

// Read takes a construct's site, and then its callers as far as they are known.
func Read(stack []*source.Site) *Construct {
	c := &Construct{frames: framesOf(stack)}
	c.Loop.Site = innermostLoop(c.frames)
	c.loop = slices.Index(stack, c.Loop.Site)
	if c.loop < 0 {
		if i := slices.IndexFunc(c.frames, func(f frame) bool { return f.unread }); i >= 0 {
			c.Loop.Unread = stack[i].File
		}
		return c
	}
	c.Loop.Nest = fmt.Sprint(c.Loop.Site.Identity())
	if loops := c.frames[c.loop].loops(); len(loops) > 0 {
		c.Loop.statement, c.Loop.Line = loops[0], loops[0].First
		c.Loop.Nest = fmt.Sprint(c.Loop.Site.Path(), " ", c.Loop.Line)
	}
	return c
}

// innermostLoop returns the frame whose call or pragma it holds, or nil if that is not known.
func innermostLoop(frames []frame) *source.Site {
	for i, f := range frames {
		if len(f.loops()) > 0 {
			return f.site
		}
		if !f.onCycle {
			continue
		}
		switch candidates := mayHoldCycle(frames[:i+1]); {
		case len(candidates) == 1:
			return candidates[0]
		case len(candidates) > 1:
			return nil
		}
	}
	return nil
}

// mayHoldCycle lists the frames that may have the loop which the machine code shows at the last one.
// They are those that share its address, unless their source has ruled them out.
func mayHoldCycle(frames []frame) (candidates []*source.Site) {
	for _, f := range slices.Backward(frames) {
		if f.statement == nil && !isSystem(f.site.Path()) {
			candidates = append(candidates, f.site)
		}
		if hasAddress := f.site.Built != 0; hasAddress {
			break
		}
	}
	return candidates
}
