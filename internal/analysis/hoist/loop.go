package hoist

import (
	"slices"
	"strings"

	"omptel/internal/source"
)

// frame is a frame of a stack, with its source if that is at hand.
type frame struct {
	site      *source.Site
	file      *file
	statement *statement
	// onCycle says that the machine code shows a loop, which is this frame's or that of a frame inlined in it.
	onCycle bool
}

// isSystem reports whether a file is one that the user does not edit.
func isSystem(path string) bool {
	return strings.HasPrefix(path, "/usr/include/") || strings.HasPrefix(path, "/usr/lib/") || strings.Contains(path, "/include/c++/")
}

// read finds the statement of each frame.
func read(stack []*source.Site) []frame {
	frames := make([]frame, len(stack))
	var call *source.Site // the frame with an address, which stands for those that it was inlined in
	inlined := 0
	for i, site := range stack {
		if inlined--; inlined < 0 || site.Built != 0 {
			call, inlined = site, len(site.Callers)
		}
		frames[i] = frame{site: site, onCycle: call.OnCycle && inlined == 0}
		callee := site.Routine
		if i > 0 {
			name := source.WithoutArguments(stack[i-1].Function)
			callee = name[strings.LastIndex(name, ":")+1:]
			if callee == "" {
				callee = "?"
			}
		}
		if site.Line == 0 || isSystem(site.Path()) {
			continue
		}
		if f := open(site, call.Built); f != nil {
			if s := f.at(site.Line, callee); s != nil {
				frames[i].file, frames[i].statement = f, s
			}
		}
	}
	return frames
}

// Loop returns the frame of a stack whose call or pragma the innermost loop holds, or nil if that is not known.
func Loop(stack []*source.Site) *source.Site {
	frames := read(stack)
	for i, f := range frames {
		if f.statement != nil && len(f.statement.loops()) > 0 {
			return f.site
		}
		if !f.onCycle {
			continue
		}
		// The cycle is that of one of the frames which share the address. Those with source have been ruled out.
		first := i
		for first > 0 && frames[first].site.Built == 0 {
			first--
		}
		candidates := slices.DeleteFunc(slices.Clone(frames[first:i+1]), func(f frame) bool { return f.statement != nil })
		candidates = slices.DeleteFunc(candidates, func(f frame) bool { return isSystem(f.site.Path()) })
		if len(candidates) > 1 {
			return nil
		} else if len(candidates) == 1 {
			return candidates[0].site
		}
	}
	return nil
}
