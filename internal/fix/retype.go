package fix

import (
	"slices"
	"strings"
)

type itemAt struct {
	directive *statement
	base      string
}

// mergeRetypes leaves one for each item. It has the copies of all in the last list that names the item.
func mergeRetypes(lists ...[]retype) (merged []retype) {
	index := map[itemAt]int{}
	for _, list := range lists {
		isInList := map[itemAt]bool{}
		for _, r := range list {
			at := itemAt{r.directive, baseOf(r.item)}
			i, isKnown := index[at]
			switch {
			case !isKnown:
				index[at], merged = len(merged), append(merged, r)
			case isInList[at]:
				merged[i].to, merged[i].from = merged[i].to || r.to, merged[i].from || r.from
			default:
				merged[i] = r
			}
			isInList[at] = true
		}
	}
	return merged
}

func (r *renderer) retypeAll(all []retype) {
	r.retyped = map[*statement][]retype{}
	for _, x := range all {
		r.retyped[x.directive] = append(r.retyped[x.directive], x)
	}
	for directive, list := range r.retyped {
		r.retype(directive, list)
	}
}

// joinClauses moves new items into a directive's own clause of their type, if that stays and its line has room.
func (r *renderer) joinClauses(directive *statement, items map[string][]item) {
	for _, c := range directive.Clauses() {
		if c.Name != "map" || len(c.Modifiers) != 1 || len(c.Items) == 0 || r.retyped[directive] != nil {
			continue
		}
		opening, text := "map("+c.Modifiers[0].Words.String()+": ", ""
		for _, x := range items[opening] {
			text += ", " + x.String()
		}
		line, end := r.file.LineOf(c.Stop), c.Items[len(c.Items)-1].Stop
		if r.file.LineStart(line+1)-r.file.LineStart(line)+len(text) <= r.width && len(items) == 1 {
			r.changes = append(r.changes, change{end, end, text, 0})
			delete(items, opening)
		}
	}
}

func (x retype) mapType() string {
	switch {
	case x.removes:
		return ""
	case x.directive.Target() == "exit" && !x.from:
		return "release"
	}
	return mapType(x.to, x.from)
}

// retype changes a clause's type where all its items get the same one, and else moves those to a clause of their own.
func (r *renderer) retype(directive *statement, list []retype) {
	moved := map[string][]string{}
	var changes []change
	hasItems := false
	byBase, isNamed := map[string]retype{}, map[string]bool{}
	for _, x := range list {
		byBase[baseOf(x.item)] = x
	}
	for _, c := range directive.Clauses() {
		if c.Name != "map" && c.Name != "to" && c.Name != "from" {
			continue
		}
		types := make([]string, len(c.Items)) // the new ones; "=" where it stays
		for i, item := range c.Items {
			x, isRetyped := byBase[baseOf(item.Words)]
			types[i], isNamed[baseOf(item.Words)] = "=", true
			if isRetyped {
				types[i] = x.mapType()
			}
		}
		kept := types[max(0, slices.Index(types, "="))]
		switch {
		case kept == "":
			start := len(strings.TrimRight(r.file.Text[:c.Start], " \t"))
			changes = append(changes, change{start: start, stop: c.Stop})
			continue
		case kept != "=" && c.Modifiers == nil:
			changes = append(changes, change{c.Items[0].Start, c.Items[0].Start, r.cased(kept) + ": ", -1})
		case kept != "=":
			changes = append(changes, change{start: c.Modifiers[0].Start, stop: c.Modifiers[0].Stop, text: r.cased(kept)})
		}
		hasItems = true
		firstKept := slices.Index(types, kept)
		for i, item := range c.Items {
			if types[i] == kept {
				continue
			}
			moved[types[i]] = append(moved[types[i]], item.Words.String())
			if i < firstKept {
				changes = append(changes, change{start: item.Start, stop: c.Items[i+1].Start})
			} else {
				changes = append(changes, change{start: c.Items[i-1].Stop, stop: item.Stop})
			}
		}
	}
	if !hasItems && directive.Target() == "update" {
		r.removeDirective(directive)
		return
	}
	r.changes = append(r.changes, changes...)
	for _, x := range list {
		if !isNamed[baseOf(x.item)] { // it was mapped implicitly
			moved[x.mapType()] = append(moved[x.mapType()], x.item.String())
		}
	}
	var pieces []string
	for _, how := range []string{"tofrom", "to", "from", "alloc", "release"} {
		if moved[how] != nil {
			pieces = append(pieces, r.clause("map("+how+": ", moved[how])...)
		}
	}
	r.append(directive, directive.HeadStop, pieces)
}

func (r *renderer) removeDirective(s *statement) {
	const afterAll = 1 << 16 // that is inserted before it
	r.changes = append(r.changes, change{r.file.LineStart(s.First), r.file.LineStart(s.Last + 1), "", afterAll})
}
