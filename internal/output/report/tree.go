package report

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// node is one row of a table that is a tree.
type node[V any] struct {
	label    string
	shown    bool
	value    V
	children []*node[V]
	index    map[any]*node[V]
}

// child finds or makes a child. Once it has been asked for as shown, it stays so.
func (n *node[V]) child(identity any, label string, shown bool) *node[V] {
	c := n.index[identity]
	if c == nil {
		if n.index == nil {
			n.index = map[any]*node[V]{}
		}
		c = &node[V]{label: label}
		n.index[identity] = c
		n.children = append(n.children, c)
	}
	c.shown = c.shown || shown
	return c
}

// walk visits the shown nodes below n, the heaviest child first, with their labels indented.
func (n *node[V]) walk(weight func(*V) int64, visit func(label string, value *V)) {
	const deepest = 16 // beyond this a level is told by its number
	var descend func(n *node[V], depth int)
	descend = func(n *node[V], depth int) {
		slices.SortStableFunc(n.children, func(a, b *node[V]) int { return cmp.Compare(weight(&b.value), weight(&a.value)) })
		indent := strings.Repeat("· ", min(depth, deepest))
		if depth > deepest {
			indent += "[" + countCell(uint64(depth)) + "] "
		}
		for _, c := range n.children {
			if c.shown {
				visit(indent+c.label, &c.value)
				descend(c, depth+1)
			}
		}
	}
	descend(n, 0)
}

// CallerTable is the call tree, from the outermost calls to the sites, for the
// top callers by time; 0 is all. A call's figures are of all that it leads to.
func CallerTable(r *profile.Profile, top int) (t *text.Table, more string) {
	root := new(node[totals.Row])
	for i, c := range r.Callers {
		n := root
		descend := func(identity any, label string) {
			n = n.child(identity, label, top == 0 || i < top)
			n.value.Merge(&c.Row)
		}
		if c.Cut {
			descend("cut", model.CutMark)
		}
		for _, frame := range slices.Backward(c.Stack[min(1, len(c.Stack)):]) {
			descend(frame.At.Identity(), frame.At.Label())
		}
		descend([2]any{c.At.Identity(), c.Kind}, c.At.Label()+" ("+c.Kind+")")
	}
	columns := []text.Column{left("caller", always), right("count", 2), right("time", always)}
	t = &text.Table{Columns: append(columns, workColumns...)}
	root.walk((*totals.Row).Time, func(label string, row *totals.Row) {
		cells := []string{label, countCell(row.Own.Count), boundCell(row.Time(), row.IsLowerBound())}
		t.Rows = append(t.Rows, append(cells, workCells(&row.Work)...))
	})
	more = moreRows(len(r.Callers), top, "more path")
	if len(r.Callers) > 0 && !slices.ContainsFunc(r.Callers, func(c *profile.Caller) bool { return len(c.Stack) > 0 }) {
		more = strings.TrimSpace(more + " This trace has no stacks; omptel run and OMPTEL_STACKS=1 record them.")
	}
	return t, more
}

// RangeTable is the tree of the top ranges by time, or with 0 of all.
func RangeTable(r *profile.Profile, top int) (t *text.Table, more string) {
	root := new(node[*profile.Range])
	var place func(entry *profile.Range) *node[*profile.Range]
	place = func(entry *profile.Range) *node[*profile.Range] {
		if entry == nil {
			return root
		}
		n := place(entry.Parent).child(entry, cmp.Or(entry.Name, "(no name)"), true)
		n.value = entry
		return n
	}
	for _, entry := range profile.Top(r.Ranges, top) {
		place(entry)
	}
	t = &text.Table{Columns: slices.Concat([]text.Column{
		left("range", always), right("count", 2), right("time", always), right("in regions", always),
	}, workColumns)}
	root.walk(func(entry **profile.Range) int64 { return (*entry).Time }, func(label string, entry **profile.Range) {
		e := *entry
		inRegions := boundCell(e.RegionTime, e.EndedAtEnqueue > 0)
		cells := []string{label, countCell(e.Count), boundCell(e.Time, e.Unfinished), inRegions}
		t.Rows = append(t.Rows, append(cells, workCells(&e.Tallies)...))
	})
	if len(r.Ranges) == 0 {
		return t, "This trace has no ranges. omptel run --ranges records those of NVTX and ROCTx."
	}
	if n := len(r.Ranges) - len(t.Rows); n > 0 {
		more = text.Plural(n, "more range") + "; --by range --top 0 shows all."
	}
	return t, more
}
