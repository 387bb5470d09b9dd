package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// edits are changes to the source, by its statements. render.go makes text of them.
type edits struct {
	regions []region
	lines   []line
	retypes []retype
}

// item is a section in a clause.
type item struct {
	section
	isAliased bool // its base needs a pointer of its own
	isCounted bool // and its length a variable
}

// region maps an array around some statements of one body.
type region struct {
	first, last  *statement
	item         item
	to, from     bool
	extends      bool // first is a target data construct, which gets the clause
	isFixed      bool // no pointer to it is swapped in there
	isStructured bool // else enter data and exit data must do
	exits        []*statement
	waits        bool // for tasks, before it ends
}

// anchor is the place before a statement, or after it.
type anchor struct {
	at    *statement
	after bool
}

// verb is a directive that stands alone. At one anchor they come in this order.
type verb uint8

const (
	update verb = iota
	exitData
	enterData
)

var verbNames = [...]string{update: "target update", exitData: "target exit data", enterData: "target enter data"}

// line is one item of such a directive.
type line struct {
	anchor
	verb  verb
	how   string // to, from, alloc or release
	item  item
	waits bool // for tasks, before it
}

// retype changes the map type of an item that a directive has, or takes it out of an update.
type retype struct {
	directive *statement
	item      outline.Words
	to, from  bool
	removes   bool
}

func mapType(to, from bool) string {
	return cmp.Or(choose(to, "to", "")+choose(from, "from", ""), "alloc")
}

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// rank orders the directives at one anchor. What the host has written goes out before anything comes back.
func (l line) rank() int { return 2*int(l.verb) + choose(l.verb == update && l.how == "from", 1, 0) }

func compareDevices(a, b item) int { return strings.Compare(a.Device.String(), b.Device.String()) }

func (e *edits) add(other edits) {
	e.regions = append(e.regions, other.regions...)
	e.lines = append(e.lines, other.lines...)
	e.retypes = append(e.retypes, other.retypes...)
}

func (e *edits) isEmpty() bool { return len(e.regions)+len(e.lines)+len(e.retypes) == 0 }

// String is equal for equal edits.
func (e *edits) String() string {
	var parts []string
	for _, r := range e.regions {
		parts = append(parts, fmt.Sprint(where(r.first), where(r.last), r.item, r.item.isAliased, r.to, r.from))
	}
	for _, l := range e.lines {
		parts = append(parts, fmt.Sprint(where(l.at), l.after, l.verb, l.how, l.item, l.item.isAliased))
	}
	for _, r := range e.retypes {
		parts = append(parts, fmt.Sprint(where(r.directive), r.item, r.to, r.from, r.removes))
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "\n")
}

// isRetypable reports whether an item has one map clause with no modifier, or is mapped implicitly by a kernel.
func isRetypable(directive *statement, item outline.Words) bool {
	maps := 0
	for _, c := range directive.Clauses() {
		for _, other := range c.Items {
			if baseOf(other.Words) != baseOf(item) || c.Name == "depend" || c.Name == "shared" {
				continue
			} else if c.Name != "map" || len(c.Modifiers) > 1 {
				return false
			}
			maps++
		}
	}
	_, bounds := outline.CutSection(item)
	return maps == 1 || maps == 0 && directive.Target() == "kernel" && bounds == nil && len(item) == 1 && item[0] != "this"
}
