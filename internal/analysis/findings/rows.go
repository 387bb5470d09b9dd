package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/hoist"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Row is an array that a loop maps again and again, in all processes.
type Row struct {
	Names []string     // all that stand for its memory; none if the trace has no name
	In    string       // see hoist.Name
	Site  *source.Site // a construct that maps it
	Bytes uint64       // the most
	// Addresses counts the arrays of one process that have its one name, as do those of u[k].
	Addresses int
	Types     MapTypes
	Changes   Changes
	// Where the topic IsObserved: the lines after which it needs an update to the device, and before which one from it.
	UpdatesTo, UpdatesFrom []*source.Site

	needs []arrays.Need
}

// use is some memory as one construct names it.
type use struct {
	*mapped
	name  hoist.Name
	site  *source.Site
	scope string // uses in different scopes are of different arrays, even at one address
}

// rows lists a topic's arrays, the largest first.
func (a *Adviser) rows(t *Topic) (rows []*Row) {
	byLabel := map[string]*Row{}
	type inProcess struct{ process, label string }
	seen := map[inProcess]int{}
	all := a.uses(t)
	narrowNames(all)
	for _, uses := range byMemory(all) {
		row := rowOf(uses)
		key := inProcess{uses[0].part.process, fmt.Sprint(row.Names, row.In)}
		if row.Names == nil {
			key.label = fmt.Sprint(row.Site.Identity(), row.Bytes)
		}
		seen[key]++
		row.Addresses = seen[key]
		if len(row.Names) != 1 { // nothing says that they belong together
			key.label += fmt.Sprint(" ", row.Addresses)
			row.Addresses = 1
		}
		if byLabel[key.label] == nil {
			byLabel[key.label] = row
			rows = append(rows, row)
		} else {
			byLabel[key.label].merge(row)
		}
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), slices.Compare(a.Names, b.Names), strings.Compare(a.In, b.In),
			strings.Compare(a.Site.Label(), b.Site.Label()), cmp.Compare(a.Types, b.Types))
	})
	return rows
}

// NeedsUpdate reports whether it has any.
func (r *Row) NeedsUpdate() bool { return len(r.UpdatesTo)+len(r.UpdatesFrom) > 0 }

func (r *Row) merge(other *Row) {
	r.Bytes = max(r.Bytes, other.Bytes)
	r.Addresses = max(r.Addresses, other.Addresses)
	r.Types |= other.Types
	r.Changes |= other.Changes
	r.needs = append(r.needs, other.needs...)
}

func (a *Adviser) uses(t *Topic) (uses []use) {
	for _, part := range t.parts {
		var name hoist.Name
		variables := source.Variables(part.Name)
		if len(variables) > 0 {
			name = a.reader.Name(part.construct, variables[0])
		}
		if len(variables) > 1 { // members of a structure, which are allocated as one
			name.Spellings = []string{name.Spellings[0] + " and more"}
		}
		for _, m := range part.arrays {
			u := use{m, name, part.site, fmt.Sprint(part.process, m.array)}
			if name.IsTemporary {
				u.scope += fmt.Sprint(name)
			}
			uses = append(uses, u)
		}
		t.MoreRows = t.MoreRows || part.moreArrays
	}
	return uses
}

// narrowNames takes from a choice of names those that are known to stand for other memory.
func narrowNames(uses []use) {
	type named struct{ process, in, spelling string }
	starts := map[named]map[uint64]bool{}
	for _, u := range uses {
		if len(u.name.Spellings) != 1 {
			continue
		}
		key := named{u.part.process, u.name.In, u.name.Spellings[0]}
		if starts[key] == nil {
			starts[key] = map[uint64]bool{}
		}
		starts[key][u.Start] = true
	}
	for i, u := range uses {
		left := slices.DeleteFunc(slices.Clone(u.name.Spellings), func(spelling string) bool {
			known := starts[named{u.part.process, u.name.In, spelling}]
			return known != nil && !known[u.Start]
		})
		if len(left) > 0 {
			uses[i].name.Spellings = left
		}
	}
}

// byMemory groups the uses whose memory overlaps. Within a group they keep their order.
func byMemory(uses []use) (groups [][]use) {
	order := make([]int, len(uses))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(strings.Compare(uses[a].scope, uses[b].scope), cmp.Compare(uses[a].Start, uses[b].Start))
	})
	groupOf := make([]int, len(uses))
	var end uint64
	for n, i := range order {
		if n == 0 || uses[i].scope != uses[order[n-1]].scope || uses[i].Start >= end {
			groups = append(groups, nil)
			end = 0
		}
		end = max(end, uses[i].End())
		groupOf[i] = len(groups) - 1
	}
	for i, u := range uses {
		groups[groupOf[i]] = append(groups[groupOf[i]], u)
	}
	return groups
}

// rowOf takes the uses of one array. It has the best of their names.
func rowOf(uses []use) *Row {
	const mostNames = 3
	best := slices.MinFunc(uses, func(a, b use) int { return cmp.Compare(rank(a.name), rank(b.name)) })
	row := &Row{In: best.name.In, Site: best.site}
	start, end := best.Start, best.End()
	for _, u := range uses {
		start, end = min(start, u.Start), max(end, u.End())
		row.merge(&Row{Types: u.types, Changes: u.changes, needs: u.needs})
		if rank(u.name) != rank(best.name) || u.name.In != row.In {
			continue
		}
		for _, spelling := range u.name.Spellings {
			if len(row.Names) < mostNames && !slices.Contains(row.Names, spelling) {
				row.Names = append(row.Names, spelling)
			}
		}
	}
	slices.Sort(row.Names)
	row.Bytes = end - start
	return row
}

// rank is lowest for a name that is certain, and holds at the loop.
func rank(n hoist.Name) int {
	switch {
	case len(n.Spellings) == 0:
		return 3
	case n.In != "":
		return 2
	case len(n.Spellings) > 1:
		return 1
	}
	return 0
}

// placeUpdates finds a line for each of the host's accesses within the loop that needs a copy.
func (r *Row) placeUpdates(loop hoist.Loop) {
	type access struct {
		stack   string
		isWrite bool
	}
	type place struct {
		at    *source.Site
		depth int
	}
	mayHold := func(s *model.Stack) bool { return s.Cut || loop.Holds(s.Frames()) }
	places, done := map[access]place{}, map[arrays.Need]bool{}
	for _, need := range r.needs {
		isWithin := len(need.Host.Frames()) > 0 && mayHold(need.Host) && (need.Kernel == nil || mayHold(need.Kernel))
		if done[need] || !isWithin {
			continue
		}
		done[need] = true
		// The line that is nearest to the access serves for all kernels.
		at, depth := hoist.Update(need.Host.OwnFrames(), need.Kernel.OwnFrames(), need.ToDevice)
		key := access{need.Host.Trace(), need.ToDevice}
		if places[key].at == nil || depth > places[key].depth {
			places[key] = place{at, depth}
		}
	}
	for key, p := range places {
		if key.isWrite {
			r.UpdatesTo = append(r.UpdatesTo, p.at)
		} else {
			r.UpdatesFrom = append(r.UpdatesFrom, p.at)
		}
	}
	r.UpdatesTo, r.UpdatesFrom = distinctLines(r.UpdatesTo), distinctLines(r.UpdatesFrom)
}

func distinctLines(sites []*source.Site) []*source.Site {
	slices.SortFunc(sites, func(a, b *source.Site) int {
		return cmp.Or(strings.Compare(a.Path(), b.Path()), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Offset, b.Offset))
	})
	return slices.CompactFunc(sites, arrays.SameLine)
}
