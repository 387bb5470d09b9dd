package hoist

import (
	"cmp"
	"slices"

	"omptel/internal/source/syntax"
)

// item is an array of the new data region, in the names that hold at the loop.
type item struct {
	direction
	text string
}

// plan is a data region that can be put around a loop.
type plan struct {
	file  *file
	loop  *statement
	items []item
}

// wanted is an array that a construct maps again and again.
type wanted struct {
	Array
	at       frame
	fromLoop []frame // the frame with the loop, and its callers
}

// planFor returns the data region that keeps arrays on the device during a loop,
// or why that might change the result.
func planFor(sources []*file, f *file, loop *statement, arrays []wanted) (*plan, *Refusal) {
	p := newProgram(sources)
	k := &walk{program: p, loop: loop, names: p.scopeAt(f, loop), arrays: arrays}
	k.checkPlace()
	k.checkSharedStorage()
	k.statement(loop, k.names)

	roots, missed := k.wantedRoots()
	for _, u := range k.uses {
		if slices.Contains(roots, u.variable) {
			return nil, &Refusal{Reason: HostUses, Name: u.variable.name, At: u.where}
		}
	}
	if refusal := cmp.Or(k.obstacle, missed); refusal != nil {
		return nil, refusal
	}
	result := &plan{file: f, loop: loop}
	done := map[*variable]bool{}
	for _, m := range k.mappings { // so that the clauses keep the source's order
		root := m.variable.root()
		if done[root] || !slices.Contains(roots, root) {
			continue
		}
		item, refusal := k.item(root, roots)
		if refusal != nil {
			return nil, refusal
		}
		result.items = append(result.items, item)
		done[root] = true
	}
	return result, nil
}

// wantedRoots returns the variables behind the wanted arrays, and the first array that the walk did not come to.
func (k *walk) wantedRoots() (roots []*variable, missed *Refusal) {
	for _, array := range k.arrays {
		found := false
		for _, m := range k.mappings {
			if m.construct != array.at.statement || m.variable.name != BaseName(array.Name) {
				continue
			}
			// The run must agree with the source as it was understood.
			found = found || m.direction == direction{array.To, array.From}
			if root := m.variable.root(); !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
		if !found && missed == nil {
			missed = &Refusal{Reason: LostTrack, Name: array.Name, At: array.at.site.Where()}
		}
	}
	return roots, missed
}

// checkPlace looks at what surrounds the loop, and at what in its routine changes the meaning of names.
func (k *walk) checkPlace() {
	if !k.loop.ownLines || k.names.file.language == syntax.FixedForm {
		k.obstacle = &Refusal{Reason: SharedLine}
	}
	path := k.loop.path()
	for _, s := range path[1:] {
		switch {
		case s.kind == directive && directiveName(s.words).at(1) != "data", s.kind == otherPragma && s == k.loop.parent:
			k.cannotFollow(UnknownDirective, "", k.names, s)
		case s.words.at(0) == "associate", s.words.at(0) == "select" && s.words.at(1) != "case":
			k.cannotFollow(UnknownCode, s.words[0], k.names, s)
		}
	}
	if outermost := path[len(path)-1]; outermost.parent == nil { // the loop is in no routine
		k.cannotFollow(UnknownContext, "", k.names, k.loop)
		return
	}
	for _, s := range path {
		for _, before := range s.earlier() {
			if before.kind == preprocessor && before.words.at(0) != "define" {
				k.cannotFollow(UnknownCode, "#"+before.words.at(0), k.names, before)
			}
		}
	}
}

// checkSharedStorage looks for the statements by which Fortran may give one array's memory another name.
func (k *walk) checkSharedStorage() {
	for _, f := range k.files {
		f.top.each(func(s *statement) {
			if first := s.words.at(0); f.fortran && oneOf(first, "equivalence", "common", "include") {
				k.cannotFollow(UnknownCode, first, &scope{file: f}, s)
			}
		})
	}
}

// item checks that an array can stay on the device, and spells it.
func (k *walk) item(root *variable, kept []*variable) (result item, refusal *Refusal) {
	if !k.isVisible(root) || root.unmappable {
		return item{}, &Refusal{Reason: NotMappable, Name: root.name}
	}
	for _, u := range k.uses {
		if u.variable.mayOverlap(root) {
			return item{}, &Refusal{Reason: HostUsesAlias, Name: u.variable.name, Other: root.name, At: u.where}
		}
	}
	var own []*mapping
	for _, m := range k.mappings {
		switch other := m.variable.root(); {
		case other == root:
			text, refusal := k.spell(m)
			if refusal == nil && result.text != "" && text != result.text {
				refusal = &Refusal{Reason: TwoSections, Name: result.text, Other: text}
			}
			if refusal != nil {
				return item{}, refusal
			}
			own = append(own, m)
			result = item{result.or(m.direction), text}
		case other.mayOverlap(root) && !k.overlapIsHarmless(root, other, slices.Contains(kept, other)):
			return item{}, &Refusal{Reason: MayOverlap, Name: other.name, Other: root.name}
		}
	}
	for _, m := range own {
		if m.writtenAt != "" && !m.from && result.direction != (direction{}) {
			return item{}, &Refusal{Reason: WriteIsLost, Name: m.variable.name, At: m.writtenAt}
		}
	}
	return result, nil
}

// overlapIsHarmless reports whether the result stays even if another mapped array is the memory of one that is kept.
func (k *walk) overlapIsHarmless(root, other *variable, bothKept bool) bool {
	var constructs [2][]*statement
	var written, discarded bool
	for _, m := range k.mappings {
		if i := slices.Index([]*variable{root, other}, m.variable.root()); i >= 0 {
			constructs[i] = append(constructs[i], m.construct)
			written = written || m.writtenAt != ""
			discarded = discarded || m.writtenAt != "" && !m.from
		}
	}
	if !bothKept {
		return !written
	}
	// Arrays that are always mapped together share the device's memory already.
	return !discarded && slices.Equal(constructs[0], constructs[1]) || k.areGivenApart(root, other)
}

// areGivenApart reports whether two parameters of the loop's function
// are given different arrays, in each call of the stacks.
func (k *walk) areGivenApart(a, b *variable) bool {
	if !a.parameter || !b.parameter || !a.outer || !b.outer {
		return false
	}
	for _, array := range k.arrays {
		if !givenApart(k.files, array.fromLoop, a.name, b.name) {
			return false
		}
	}
	return len(k.arrays) > 0
}

// isVisible reports whether a variable has its name at the loop.
func (k *walk) isVisible(v *variable) bool {
	return v.outer && k.names.find(v.name) == v && (v.file.fortran || v.line < k.loop.first)
}

// givenApart follows two parameters of the first frame's function outwards, to variables that cannot overlap.
func givenApart(sources []*file, frames []frame, a, b string) bool {
	if len(frames) < 2 || frames[0].statement == nil || frames[1].statement == nil {
		return false
	}
	callee, call := frames[0].statement, frames[1].statement
	for callee.parent != nil && callee.kind != routine {
		callee = callee.parent
	}
	at := slices.Index(call.words, callee.name)
	if at < 0 || call.words.at(at+1) != "(" || call.words[at+1:].has(callee.name) {
		return false
	}
	inside, _ := call.words.group(at + 1)
	arguments := inside.split(",")
	names := newProgram(sources).scopeAt(frames[1].file, call)
	var given []*variable
	for i, d := range frames[0].file.parameters(callee) {
		if d.variable != nil && (d.name == a || d.name == b) && i < len(arguments) && len(arguments[i]) == 1 {
			given = append(given, names.find(arguments[i][0]))
		}
	}
	if len(given) != 2 || slices.Contains(given, nil) {
		return false
	}
	first, second := given[0], given[1]
	if !first.mayOverlap(second) {
		return true
	}
	passedOn := first != second && first.parameter && second.parameter
	return passedOn && givenApart(sources, frames[1:], first.name, second.name)
}
