package hoist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Remedy tells the user how to keep the arrays of all the constructs that one loop repeats on the device. The loop may be nil.
// It has a directive to paste only where the source shows that this compiles and keeps the result.
func Remedy(loop *source.Site, constructs []Construct) string {
	const keep = "Keep the data on the device with a target data region around "
	if loop == nil {
		return join(keep+"the code that repeats this; omptel does not know where that loop is.", describe(constructs), howToLearn(constructs))
	}
	place, p, err := search(loop, constructs)
	switch {
	case err == nil:
		return text.Line(p.String())
	case errors.Is(err, errNoClauses):
		return join(keep+place+".", describe(constructs), "To get the line to paste, run again with omptel run, which records names.")
	}
	return join(keep+place+".", describe(constructs), fmt.Sprintf("There is no clause to paste, because %v.", err), howToLearn(constructs))
}

var errNoClauses = errors.New("the map clauses were not recorded")

func join(sentences ...string) string {
	return text.Line(strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " "))
}

// lacksClauses reports whether the shim has not seen the clause of some array, or of any.
func lacksClauses(constructs []Construct) bool {
	var arrays []Array
	for _, c := range constructs {
		arrays = append(arrays, c.Arrays...)
	}
	return len(arrays) == 0 || slices.ContainsFunc(arrays, func(a Array) bool { return !a.Known })
}

// howToLearn is for a remedy that would have no line to paste even with the clauses.
func howToLearn(constructs []Construct) string {
	if !lacksClauses(constructs) {
		return ""
	}
	return "To learn which arrays to map, and which way, run again with omptel run, which records names."
}

// search tries the loops around a frame, the outermost first. It also words the place of the innermost.
func search(loop *source.Site, constructs []Construct) (place string, p *plan, err error) {
	place = "the loop that holds " + loop.Brief()
	var at frame
	var sources []*file
	var arrays []wanted
	for _, c := range constructs {
		frames := read(c.Stack)
		var fromLoop []frame
		for i, f := range frames {
			if f.site.Identity() == loop.Identity() && fromLoop == nil {
				if fromLoop = frames[i:]; f.statement != nil {
					at = f
				}
			}
			if f.file != nil && !slices.Contains(sources, f.file) {
				sources = append(sources, f.file)
			}
		}
		for _, array := range c.Arrays {
			if len(frames) > 0 {
				arrays = append(arrays, wanted{array, frames[0], fromLoop})
			}
		}
	}
	var loops []*statement
	if at.statement != nil {
		loops = at.statement.loops()
	}
	if len(loops) > 0 {
		place = "the loop at " + where(at.file, loops[0].first)
	}
	if len(loops) > 1 {
		place += fmt.Sprintf(", or better the outer one at line %d", loops[len(loops)-1].first)
	}
	if i := slices.IndexFunc(arrays, func(a wanted) bool { return a.HostChanged }); i >= 0 {
		err = fmt.Errorf("the host changes %s inside the loop, and would need a target update there", cmp.Or(arrays[i].Name, "the data"))
	} else if len(arrays) == 0 || lacksClauses(constructs) {
		err = errNoClauses
	} else if slices.ContainsFunc(arrays, func(a wanted) bool { return a.Name == "" }) {
		err = errors.New("an array has no name; names need a build with -g")
	} else if len(loops) == 0 {
		err = errors.New("the source is missing, newer than the program, or not understood")
	}
	if err != nil {
		return place, nil, err
	}
	for _, candidate := range slices.Backward(loops) {
		if p, err = planFor(sources, at.file, candidate, arrays); err == nil {
			break
		}
	}
	return place, p, err
}

// describe lists the arrays in words that are not a directive, under the names that their constructs give them.
func describe(constructs []Construct) string {
	var owners []string
	lists := map[string][]string{}
	for _, c := range constructs {
		owner := "the construct"
		if len(c.Stack) > 0 {
			owner = c.Stack[0].Brief()
		}
		for _, a := range c.Arrays {
			entry := cmp.Or(a.Name, "an unnamed array")
			if a.Known {
				entry += " as " + direction{a.To, a.From}.String()
			} else if a.Name == "" {
				continue
			}
			if lists[owner] == nil {
				owners = append(owners, owner)
			}
			if !slices.Contains(lists[owner], entry) {
				lists[owner] = append(lists[owner], entry)
			}
		}
	}
	var sentences, distinct []string
	ownersOf := map[string][]string{}
	for _, owner := range owners {
		list := strings.Join(slices.Sorted(slices.Values(lists[owner])), ", ")
		if ownersOf[list] == nil {
			distinct = append(distinct, list)
		}
		ownersOf[list] = append(ownersOf[list], owner)
	}
	const mostLists, mostOwners = 4, 3
	for i, list := range distinct {
		if i == mostLists {
			sentences = append(sentences, "omptel report --by variable lists the other sites' arrays.")
			break
		}
		if n := len(ownersOf[list]); n > mostOwners {
			ownersOf[list] = append(ownersOf[list][:mostOwners-1], fmt.Sprintf("%d more sites", n-mostOwners+1))
		}
		form := "In its own names, %s maps %s."
		if len(ownersOf[list]) > 1 {
			form = "In their own names, %s each map %s."
		}
		sentences = append(sentences, fmt.Sprintf(form, strings.Join(ownersOf[list], " and "), list))
	}
	return strings.Join(sentences, " ")
}

// String has the shape that docs/findings.md promises: each line to paste stands between backquotes.
func (p *plan) String() string {
	var order []direction
	texts := map[direction][]string{}
	for _, item := range p.items {
		if texts[item.direction] == nil {
			order = append(order, item.direction)
		}
		texts[item.direction] = append(texts[item.direction], item.text)
	}
	line := "target data"
	for _, d := range order {
		line += fmt.Sprintf(" map(%s: %s)", d, strings.Join(texts[d], ", "))
	}
	edit := fmt.Sprintf("Before %s put `#pragma omp %s`.", where(p.file, p.loop.first), line)
	if p.file.fortran {
		edit = fmt.Sprintf("Before %s put `%s`, and after line %d put `!$omp end target data`.",
			where(p.file, p.loop.first), strings.Join(fortranLines(line), "` `"), p.loop.last)
	}
	if only := texts[direction{from: true}]; only != nil {
		edit += fmt.Sprintf(" If the loop can end without a kernel having written %s, use tofrom there.", strings.Join(only, ", "))
	}
	if loops := p.loop.loops(); len(loops) > 1 {
		edit += fmt.Sprintf(" The loop at line %d will still repeat that.", loops[1].first)
	}
	return edit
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
