package hoist

import (
	"cmp"
	"fmt"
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
	return strings.HasPrefix(path, "/usr/include/") || strings.HasPrefix(path, "/usr/lib/") ||
		strings.Contains(path, "/include/c++/")
}

// frames finds the statement of each frame of a stack.
func (o openFiles) frames(stack []*source.Site) []frame {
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
		f := o.open(site, call)
		if f == nil {
			continue
		}
		if s := f.at(site.Line, calleeOf(stack, i)); s != nil {
			frames[i].file = f
			frames[i].statement = s
		}
	}
	return frames
}

// calleeOf is the plain name of what a frame calls: "" for a pragma, and "?" for a function without a name.
func calleeOf(stack []*source.Site, i int) string {
	if i == 0 {
		return stack[0].Routine
	}
	name := source.WithoutTemplateArguments(stack[i-1].Function)
	return cmp.Or(name[strings.LastIndex(name, ":")+1:], "?")
}

// Loop returns the frame of a stack whose call or pragma the innermost loop holds, or nil if that is not known.
func Loop(stack []*source.Site) *source.Site {
	frames := openFiles{}.frames(stack)
	for i, f := range frames {
		if f.statement != nil && len(f.statement.loops()) > 0 {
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

// Nest names the outermost loop around a stack's Loop in that function. Constructs
// with the same one need one remedy between them, since it may go there.
func Nest(stack []*source.Site, loop *source.Site) string {
	frames := openFiles{}.frames(stack)
	for _, f := range frames {
		if f.site != loop || f.statement == nil {
			continue
		}
		if loops := f.statement.loops(); len(loops) > 0 {
			return fmt.Sprint(loop.Path(), " ", loops[len(loops)-1].first)
		}
	}
	return fmt.Sprint(loop.Identity())
}
