package model

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/source"
)

// kernelNames holds a kernel's arguments as its latest region had them, and with the names that follow from that.
type kernelNames struct {
	site        *source.Site
	seen, named []source.Argument
}

// NameImplicit names the items that flang has mapped implicitly for the kernel at a site, as far as that is certain.
// It reports whether the site has such names to give.
func (c *Catalog) NameImplicit(number uint32, items []Item) bool {
	if c.Site(number).Parameters == nil {
		return false
	}
	kernel := c.kernels[number]
	if kernel == nil {
		kernel = &kernelNames{site: c.resolve(number)} // Site's may be another kernel's, on the same line
		c.kernels[number] = kernel
	}
	groups := argumentItems(items)
	seen := make([]source.Argument, len(groups))
	for i, group := range groups {
		seen[i] = argumentOf(group)
	}
	if !slices.Equal(seen, kernel.seen) {
		kernel.seen, kernel.named = seen, slices.Clone(seen)
		kernel.site.NameArguments(kernel.named)
	}
	for i, group := range groups {
		name := group[0].Variable // a clause may name only the descriptor
		if !seen[i].InClause {
			name = kernel.named[i].Name
		}
		for j := range group {
			group[j].Variable = cmp.Or(group[j].Variable, name)
		}
	}
	return true
}

// argumentItems returns the items of each of a kernel's arguments: its own, and then its members.
func argumentItems(items []Item) (groups [][]Item) {
	for i, item := range items {
		if !item.Type.Has(MapArgument) || item.Type.Has(MapMember) {
			continue
		}
		end := i + 1
		for end < len(items) && items[end].Type.Has(MapMember) {
			end++
		}
		groups = append(groups, items[i:end])
	}
	return groups
}

func argumentOf(group []Item) source.Argument {
	argument := source.Argument{Bytes: group[0].Bytes, HasMembers: len(group) > 1}
	if i := slices.IndexFunc(group, func(item Item) bool { return item.Variable != "" }); i >= 0 {
		argument.Name = group[i].Variable
		argument.InClause = true
	}
	if end := strings.IndexAny(argument.Name, "(%"); end > 0 {
		argument.Name = argument.Name[:end]
		argument.Bytes = 0
	}
	return argument
}

// NameFromItems gives an operation the name of the smallest of its region's items that holds its bytes,
// unless the recorder has found the name of a clause. number is the recorder's for the operation's variable.
func (c *Catalog) NameFromItems(s *Span, number uint32, items []Item) {
	const mostPadding = 64 // that libomptarget adds to an allocation
	if s.MapType == 0 || number != 0 && c.resolve(number).Variable != "" {
		return
	}
	var best *Item
	for i, item := range items {
		offset := s.Host - item.Host
		holds := offset < item.Bytes && s.Bytes <= item.Bytes-offset
		padded := s.Kind == Alloc && offset == 0 && item.Bytes > 0 && s.Bytes-item.Bytes < mostPadding
		if (holds || padded) && item.Variable != "" && (best == nil || item.Bytes < best.Bytes) {
			best = &items[i]
		}
	}
	if best != nil {
		s.Variable = best.Variable
	}
}
