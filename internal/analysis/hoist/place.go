package hoist

import (
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source"
)

// Placement says where a data region would keep the arrays of a loop's constructs on the device.
// It has either a Region or a Refusal, unless the loop itself is not known.
type Placement struct {
	// Holder is the call or the pragma that the loop holds. It is nil if the loop is not known.
	Holder *source.Site
	// Inner and Outer are the innermost and the outermost loop around Holder. They are zero without the source.
	Inner, Outer Line
	Nested       bool // those two are different loops

	Region  *Region
	Refusal *Refusal
	// LacksClauses says that the names shim has not seen the clause of some array.
	LacksClauses bool
}

// Region is a data region that the source shows to compile, and to keep the result.
type Region struct {
	Before    Line
	Directive []string // the lines to put there
	// EndAfter is the line after which Fortran needs the end directive. It is 0 in C.
	EndAfter int
	// OnlyFrom has the arrays that are not copied in, and so come back undefined if no kernel writes them.
	OnlyFrom []string
	// RepeatedBy is the line of a loop further out, at which the region would not be safe, or 0.
	RepeatedBy int
}

// Place looks for the data region of all the constructs that one loop repeats. The holder may be nil.
func Place(holder *source.Site, constructs []Construct) *Placement {
	p := &Placement{Holder: holder, LacksClauses: lacksClauses(constructs)}
	if holder == nil {
		return p
	}
	at, sources, arrays := gather(holder, constructs)
	var loops []*statement
	if at.statement != nil {
		loops = at.statement.loops()
	}
	if len(loops) > 0 {
		p.Inner = Line{at.file.name, loops[0].first}
		p.Outer = Line{at.file.name, loops[len(loops)-1].first}
		p.Nested = len(loops) > 1
	}
	p.Refusal = refuseAtOnce(arrays, p.LacksClauses, len(loops) > 0)
	if p.Refusal != nil {
		return p
	}
	for _, loop := range slices.Backward(loops) { // the outermost saves the most
		var found *plan
		found, p.Refusal = planFor(sources, at.file, loop, arrays)
		if p.Refusal == nil {
			p.Region = found.region()
			break
		}
	}
	return p
}

// lacksClauses reports whether the shim has not seen the clause of some array, or of any.
func lacksClauses(constructs []Construct) bool {
	var arrays []Array
	for _, c := range constructs {
		arrays = append(arrays, c.Arrays...)
	}
	return len(arrays) == 0 || slices.ContainsFunc(arrays, func(a Array) bool { return !a.Known })
}

// gather reads the constructs' stacks. It returns the holder's frame, all their files, and their arrays.
func gather(holder *source.Site, constructs []Construct) (at frame, sources []*file, arrays []wanted) {
	files := openFiles{}
	isHolder := func(f frame) bool { return f.site.Identity() == holder.Identity() }
	for _, c := range constructs {
		frames := files.frames(c.Stack)
		if len(frames) == 0 {
			continue
		}
		var fromLoop []frame
		if i := slices.IndexFunc(frames, isHolder); i >= 0 {
			fromLoop = frames[i:]
		}
		if len(fromLoop) > 0 && fromLoop[0].statement != nil {
			at = fromLoop[0]
		}
		for _, f := range frames {
			if f.file != nil && !slices.Contains(sources, f.file) {
				sources = append(sources, f.file)
			}
		}
		for _, array := range c.Arrays {
			arrays = append(arrays, wanted{array, frames[0], fromLoop})
		}
	}
	return at, sources, arrays
}

// refuseAtOnce has the reasons for which no loop need be tried.
func refuseAtOnce(arrays []wanted, lacksClauses, hasSource bool) *Refusal {
	changed := slices.IndexFunc(arrays, func(a wanted) bool { return a.HostChanged })
	switch {
	case changed >= 0:
		return &Refusal{Reason: HostChanges, Name: arrays[changed].Name}
	case len(arrays) == 0 || lacksClauses:
		return &Refusal{Reason: NoClauses}
	case slices.ContainsFunc(arrays, func(a wanted) bool { return a.Name == "" }):
		return &Refusal{Reason: Unnamed}
	case !hasSource:
		return &Refusal{Reason: NoSource}
	}
	return nil
}

// region spells the plan's directive, with one clause for each map type.
func (p *plan) region() *Region {
	var order []direction
	texts := map[direction][]string{}
	for _, item := range p.items {
		if texts[item.direction] == nil {
			order = append(order, item.direction)
		}
		texts[item.direction] = append(texts[item.direction], item.text)
	}
	directive := "target data"
	for _, d := range order {
		directive += fmt.Sprintf(" map(%s: %s)", d, strings.Join(texts[d], ", "))
	}
	r := &Region{
		Before:    Line{p.file.name, p.loop.first},
		Directive: []string{"#pragma omp " + directive},
		OnlyFrom:  texts[direction{from: true}],
	}
	if p.file.fortran {
		r.Directive = fortranLines(directive)
		r.EndAfter = p.loop.last
	}
	if loops := p.loop.loops(); len(loops) > 1 {
		r.RepeatedBy = loops[1].first
	}
	return r
}

// fortranLines continues a directive well before the 132 columns that a line may have.
func fortranLines(directive string) []string {
	const width = 100
	lines := []string{"!$omp"}
	for word := range strings.FieldsSeq(directive) {
		if len(lines[len(lines)-1])+len(word) > width {
			lines[len(lines)-1] += " &"
			lines = append(lines, "!$omp&")
		}
		lines[len(lines)-1] += " " + word
	}
	return lines
}
