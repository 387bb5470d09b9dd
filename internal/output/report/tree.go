package report

import (
	"cmp"
	"slices"
	"strings"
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
		n.index[identity], n.children = c, append(n.children, c)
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
