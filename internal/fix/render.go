package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// renderer makes the changes of one file.
type renderer struct {
	style
	program  *outline.Program
	changes  []change
	around   map[*statement]*surroundings
	retyped  map[*statement][]retype
	aliases  map[aliasAt]bool
	pointers map[aliasAt]region // by the base that a region has given one, which is its item's base here
}

// surroundings is the lines that a statement gets, each from the outside in.
type surroundings struct {
	before, after []string
	opens, closes []string // of the structured regions, which leave it one statement
}

type aliasAt struct {
	routine *statement
	name    string
}

// render applies edits. Those of the mends give way to later ones of the same item.
func render(program *outline.Program, mends, e edits) map[string]*rendered {
	byFile := map[*outline.File]*edits{}
	of := func(s *statement) *edits {
		if byFile[s.File] == nil {
			byFile[s.File] = new(edits)
		}
		return byFile[s.File]
	}
	for _, r := range e.regions {
		of(r.first).regions = append(of(r.first).regions, r)
	}
	for _, l := range slices.Concat(mends.lines, e.lines) {
		of(l.at).lines = append(of(l.at).lines, l)
	}
	for _, r := range mergeRetypes(mends.retypes, e.retypes) {
		of(r.directive).retypes = append(of(r.directive).retypes, r)
	}
	files := map[string]*rendered{}
	for f, e := range byFile {
		r := &renderer{
			style: styleOf(f), program: program, around: map[*statement]*surroundings{}, aliases: map[aliasAt]bool{},
			pointers: map[aliasAt]region{},
		}
		r.retypeAll(e.retypes)
		regions, lines := r.nest(e.regions)
		for _, group := range regions {
			r.enclose(group)
		}
		r.standAlone(append(e.lines, lines...))
		for s, lines := range r.around {
			r.insert(s, lines)
		}
		files[f.Path] = r.apply()
	}
	return files
}

func (r *renderer) of(s *statement) *surroundings {
	if r.around[s] == nil {
		r.around[s] = new(surroundings)
	}
	return r.around[s]
}

// nest groups the regions that have the same statements, outer before inner. It makes enter data and exit data of
// those that cannot be structured, as two that overlap cannot both.
func (r *renderer) nest(all []region) (groups [][]region, lines []line) {
	var open []region
	for _, group := range groupBy(all, func(a, b region) int {
		return cmp.Or(a.first.Start-b.first.Start, b.last.Stop-a.last.Stop, compareDevices(a.item, b.item))
	}) {
		group, first := mergeRegions(group), group[0]
		open = slices.DeleteFunc(open, func(outer region) bool { return outer.last.Stop <= first.first.Start })
		crosses := len(open) > 0 && open[len(open)-1].last.Stop < first.last.Stop
		if first.extends || first.isStructured && !crosses {
			groups, open = append(groups, group), append(open, first)
			continue
		}
		for _, x := range group {
			lines = append(lines, x.unstructured()...)
		}
	}
	return groups, lines
}

// groupBy sorts a list, and cuts it into those that compare equal.
func groupBy[T any](list []T, compare func(a, b T) int) (groups [][]T) {
	for _, x := range slices.SortedStableFunc(slices.Values(list), compare) {
		if len(groups) == 0 || compare(groups[len(groups)-1][0], x) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], x)
	}
	return groups
}

// mergeRegions leaves one for each base, with the copies of all.
func mergeRegions(group []region) (merged []region) {
	index := map[string]int{}
	for _, x := range group {
		at, isKnown := index[x.item.Base.String()]
		if !isKnown {
			index[x.item.Base.String()], merged = len(merged), append(merged, x)
			continue
		}
		old := &merged[at]
		old.to, old.from, old.waits = old.to || x.to, old.from || x.from, old.waits || x.waits
	}
	return merged
}

func (x region) unstructured() []line {
	how := choose(x.from, "from", "release")
	lines := []line{{anchor{at: x.first}, enterData, mapType(x.to, false), x.item, false}}
	for _, exit := range x.exits {
		lines = append(lines, line{anchor{at: exit}, exitData, how, x.item, x.waits})
	}
	if !slices.Contains(x.exits, x.last) {
		lines = append(lines, line{anchor{x.last, true}, exitData, how, x.item, x.waits})
	}
	return lines
}

// standAlone writes the directives of each anchor, one for each verb and direction.
func (r *renderer) standAlone(all []line) {
	byAnchor := map[anchor][]line{}
	for _, l := range all {
		l.item = r.byRegionsPointer(l)
		byAnchor[l.anchor] = append(byAnchor[l.anchor], l)
	}
	for a, lines := range byAnchor {
		indent := r.indentOf(a.at)
		compare := func(a, b line) int { return cmp.Or(a.rank()-b.rank(), compareDevices(a.item, b.item)) }
		var text []string
		previous := new(statement)
		if !a.after && a.at.Index > 0 {
			previous = a.at.Parent.Body[a.at.Index-1]
		}
		if previous.Kind == outline.Label && !r.file.IsFortran() {
			text = []string{indent + ";"} // C wants a statement after a label
		}
		if slices.ContainsFunc(lines, func(l line) bool { return l.waits }) && !isTaskwait(previous) {
			text = append(text, r.directive(indent, "taskwait", nil)...)
		}
		for _, group := range groupBy(lines, compare) {
			for _, part := range apart(group) {
				text = append(text, r.oneDirective(part, indent)...)
			}
		}
		if a.after {
			r.of(a.at).after = text
		} else {
			r.of(a.at).before = append(text, r.of(a.at).before...)
		}
	}
}

// variableOf is equal for the items that clang allows only once in a directive, such as u[0][0:n] and u[1][2:1].
func variableOf(x item) string {
	variable, _, _ := strings.Cut(x.Base.String(), "[")
	return choose(x.isAliased, x.String(), variable)
}

// apart cuts lines into the fewest directives in which no variable comes twice.
func apart(lines []line) (parts [][]line) {
	count, seen := map[string]int{}, map[string]bool{}
	for _, l := range lines {
		if seen[l.how+l.item.String()] {
			continue
		}
		at := count[variableOf(l.item)]
		seen[l.how+l.item.String()], count[variableOf(l.item)] = true, at+1
		if at == len(parts) {
			parts = append(parts, nil)
		}
		parts[at] = append(parts[at], l)
	}
	return parts
}

func isTaskwait(s *statement) bool {
	return s.Kind == outline.Directive && s.Words.String() == "taskwait"
}

func (r *renderer) oneDirective(lines []line, indent string) []string {
	name := verbNames[lines[0].verb]
	items := map[string][]item{}
	for _, l := range lines {
		opening := "map(" + l.how + ": "
		if l.verb == update {
			opening = l.how + "("
		}
		items[opening] = append(items[opening], l.item)
	}
	// The pointers have a block of their own, since what they point to may be swapped.
	declarations, clauses := r.clauses(items, lines[0].at, indent+r.unit)
	if declarations == nil {
		return r.directive(indent, name, clauses)
	}
	directive := r.directive(indent+r.unit, name, clauses)
	if r.file.IsFortran() {
		return slices.Concat(declarations, directive, r.endings(declarations, indent+r.unit))
	}
	return slices.Concat([]string{indent + "{"}, declarations, directive, []string{indent + "}"})
}

// byRegionsPointer spares an item a pointer of its own, where a region around it has declared one that still holds.
func (r *renderer) byRegionsPointer(l line) item {
	x, isKnown := r.pointers[aliasAt{l.at.Routine(), l.item.Base.String()}]
	isWithin := isKnown && l.at.Start >= x.first.Start && l.at.Start < x.last.Stop && l.at != x.first
	if isWithin && x.isFixed && l.item.isAliased {
		l.item.Base, l.item.isAliased = x.item.Base, false
		if l.item.isCounted {
			l.item = x.item
		}
	}
	return l.item
}

// clauses returns the pieces of a directive, between which its lines may break, and the pointers that it needs.
func (r *renderer) clauses(items map[string][]item, at *statement, indent string) (declarations, pieces []string) {
	var device string
	taken := map[aliasAt]bool{}
	for _, opening := range slices.Backward(slices.Sorted(maps.Keys(items))) {
		var texts []string
		for _, x := range items[opening] {
			device = x.Device.String()
			declarations = append(declarations, r.declare(&x, at, indent, taken)...)
			texts = append(texts, x.String())
		}
		pieces = append(pieces, r.clause(opening, texts)...)
	}
	if device != "" {
		pieces = append(pieces, r.clause("device(", []string{device})...)
	}
	return declarations, pieces
}

// declare gives an item the variables that it needs, and returns their declarations.
func (r *renderer) declare(x *item, at *statement, indent string, taken map[aliasAt]bool) (lines []string) {
	root := rootOf(x.Base).Words()
	stem := strings.TrimSuffix(root.At(ownName(root, r.file.IsFortran())), "_")
	if x.isAliased {
		name := r.freeName(stem+"_data", at, taken)
		lines = append(lines, indent+r.pointer(name, x.Base.String()))
		x.Base, x.isAliased = outline.Plain(name), false
	}
	if inside, next := x.Bounds.Words().Group(0); x.isCounted && len(inside.Split(":")) > 1 {
		name, length := r.freeName(stem+"_length", at, taken), 2+len(inside.Split(":")[0])
		lines = append(lines, indent+"const long "+name+" = "+x.Bounds[length:next-1].String()+";")
		x.Bounds, x.isCounted = slices.Concat(x.Bounds[:length], outline.Plain(name), x.Bounds[next-1:]), false
	}
	return lines
}

func (r *renderer) freeName(name string, at *statement, taken map[aliasAt]bool) string {
	for taken[aliasAt{at.Routine(), name}] || r.aliases[aliasAt{at.Routine(), name}] ||
		r.program.Resolve(name, at.Parent.Body[len(at.Parent.Body)-1]) != nil {
		name += "2"
	}
	taken[aliasAt{at.Routine(), name}] = true
	return name
}

// enclose writes a target data region, or adds to the one that is there.
func (r *renderer) enclose(group []region) {
	first, last := group[0].first, group[0].last
	indent, items, waits := r.indentOf(first), map[string][]item{}, false
	var declarations []string
	count := map[string]int{}
	for _, x := range group {
		count[variableOf(x.item)]++
	}
	for _, x := range group {
		x.item.isAliased = x.item.isAliased || count[variableOf(x.item)] > 1
		base, isAliased := x.item.Base.String(), x.item.isAliased
		declarations = append(declarations, r.declare(&x.item, first, indent, r.aliases)...)
		if isAliased {
			r.pointers[aliasAt{first.Routine(), base}] = x
		}
		opening := "map(" + mapType(x.to, x.from) + ": "
		items[opening], waits = append(items[opening], x.item), waits || x.waits && !isTaskwait(last)
	}
	if group[0].extends {
		r.joinClauses(first, items)
	}
	_, clauses := r.clauses(items, first, indent)
	if len(r.of(first).opens) == 0 && !r.file.IsFortran() {
		r.of(first).before = append(r.of(first).before, declarations...)
	} else {
		r.of(first).opens = append(r.of(first).opens, declarations...)
	}
	if group[0].extends {
		r.append(first, first.HeadStop, clauses)
		return
	}
	opens := r.directive(indent, "target data", clauses)
	var closes []string
	if waits {
		closes = r.directive(indent, "taskwait", nil)
	}
	switch {
	case r.file.IsFortran():
		closes = slices.Concat(closes, r.directive(indent, "end target data", nil), r.endings(declarations, indent))
	case first != last || waits || first.Kind == outline.Simple:
		opens, closes = append(opens, indent+"{"), append(closes, indent+"}")
	}
	r.of(first).opens = append(r.of(first).opens, opens...)
	r.of(last).closes = append(closes, r.of(last).closes...)
}
