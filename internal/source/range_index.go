package source

import (
	"cmp"
	"slices"
	"sort"
)

// rangeIndex finds the items of a list that hold an address, since a generated file has thousands of both.
type rangeIndex []indexedRange

type indexedRange struct {
	from, to uint64
	item     int
	reach    uint64 // the highest end of this range and those before it
}

// newRangeIndex takes ranges in any order. They may overlap. The result is never nil.
func newRangeIndex(list []indexedRange) rangeIndex {
	slices.SortStableFunc(list, func(a, b indexedRange) int { return cmp.Compare(a.from, b.from) })
	var reach uint64
	for i := range list {
		reach = max(reach, list[i].to)
		list[i].reach = reach
	}
	if list == nil {
		return rangeIndex{}
	}
	return list
}

// after is the index of the first range that begins after an address.
func (x rangeIndex) after(address uint64) int {
	return sort.Search(len(x), func(i int) bool { return x[i].from > address })
}

// holders lists the items in their order.
func (x rangeIndex) holders(address uint64) (items []int) {
	for i := x.after(address) - 1; i >= 0 && x[i].reach > address; i-- {
		if x[i].to > address {
			items = append(items, x[i].item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}
