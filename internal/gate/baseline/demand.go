package baseline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"omptel/internal/model"
)

// demand adds up what each site's map clauses ask for, but for the arrays that a data construct holds
// at the time. Overlap only saves copies, so that is the most that any schedule gives. Unlike the
// counts, it is the same in every run, unless the program races with its own data constructs.
type demand struct {
	byKey map[*model.Key]Counts
	blind bool // a region came without its map items
	races bool // a region mapped an array by itself, which a data construct in no known order holds at another time

	holds  map[int32]*btree.Map[uint64, *hold] // by device and host address
	claims map[claim]bool                      // of this phase
	phase  uint32
	held   []bool // for the result of add

	firstThread uint32          // that runs the program's serial regions; 0 if there were none
	overlapping map[uint32]bool // the threads that have run regions which may overlap others
}

// hold is an array that data constructs have mapped, and not yet released.
type hold struct {
	extent
	by []holder
}

type holder struct {
	site   int // a SiteIndex, which the entry and the exit of a target data share
	thread uint32
}

// claim is an array that a data construct has entered, or that a region has needed without one.
type claim struct {
	extent
	claimant
}

type claimant struct {
	site       int
	enters     bool
	needs      bool // it found the array not held
	concurrent bool
}

func isMapping(item model.Item) bool {
	return item.Bytes > 0 && !item.Type.Has(model.MapPrivate|model.MapStrided)
}

// add takes a region that has ended. It returns, for each of its items, whether a data construct held that.
func (d *demand) add(region *model.Span, phase uint32) (held []bool) {
	const mostClaims = 1 << 16
	if d.byKey == nil {
		d.byKey = map[*model.Key]Counts{}
		d.holds = map[int32]*btree.Map[uint64, *hold]{}
		d.claims = map[claim]bool{}
		d.overlapping = map[uint32]bool{}
	}
	if phase != d.phase || len(d.claims) >= mostClaims {
		d.findRaces()
		d.phase = phase
	}
	if region.Has(model.Concurrent) {
		d.overlapping[region.Order.Thread] = true
	} else {
		d.firstThread = region.Order.Thread
	}
	if d.byKey[region.Key] == nil {
		d.byKey[region.Key] = Counts{}
	}
	d.blind = d.blind || region.Items == nil
	d.held = d.held[:0]
	for _, item := range region.Items {
		held := isMapping(item) && d.follow(region, item)
		d.held = append(d.held, held)
		d.byKey[region.Key].addDemand(region.Kind, item, held)
	}
	return d.held
}

func (c Counts) addDemand(kind model.Kind, item model.Item, held bool) {
	if item.Bytes == 0 || item.Type.Has(model.MapStrided) {
		return
	}
	count := func(operations, bytes Metric) {
		c[operations]++
		c[bytes] += item.Bytes
	}
	copies := !held || item.Type.Has(model.MapAlways)
	if kind != model.ExitData && !held {
		count(Allocs, AllocBytes)
	}
	if kind != model.ExitData && copies && item.Type.Has(model.MapTo) {
		count(H2DCopies, H2DBytes)
	}
	if kind != model.EnterData && copies && item.Type.Has(model.MapFrom) {
		count(D2HCopies, D2HBytes)
	}
}

// follow keeps the holds up to date, and reports whether another site holds an item.
// Another region of the same site does not count: which of the two comes first is chance.
func (d *demand) follow(region *model.Span, item model.Item) (held bool) {
	if d.holds[region.Device] == nil {
		d.holds[region.Device] = new(btree.Map[uint64, *hold])
	}
	holds := d.holds[region.Device]
	own := holder{region.Key.SiteIndex, region.Order.Thread}
	h := holdAt(holds, item)
	if h != nil && region.Kind == model.ExitData {
		own = h.release(own, item)
		if len(h.by) == 0 {
			holds.Delete(h.host)
		}
	}
	held = h != nil && slices.ContainsFunc(h.by, func(other holder) bool { return other.site != own.site })

	enters := region.Kind == model.EnterData
	concurrent := region.Has(model.Concurrent)
	if enters && h == nil {
		h = &hold{extent: extent{item.Host, item.Bytes}}
		holds.Set(h.host, h)
	}
	const mostHolders = 1 << 10 // a loop may enter an array again and again
	if enters && len(h.by) < mostHolders {
		h.by = append(h.by, own)
	}
	if enters || region.Kind == model.Target && concurrent && !held {
		d.claims[claim{extent{item.Host, item.Bytes}, claimant{own.site, enters, !held, concurrent}}] = true
	}
	return held
}

// holdAt returns the hold that an item lies in, or nil.
func holdAt(holds *btree.Map[uint64, *hold], item model.Item) (found *hold) {
	holds.Descend(item.Host, func(_ uint64, h *hold) bool {
		if item.Host-h.host < h.bytes {
			found = h
		}
		return false
	})
	return found
}

// release takes away the holder that an exit most likely belongs to, and returns it.
func (h *hold) release(exit holder, item model.Item) holder {
	i := slices.Index(h.by, exit)
	if i < 0 {
		i = len(h.by) - 1
	}
	released := h.by[i]
	h.by = slices.Delete(h.by, i, i+1)
	if item.Type.Has(model.MapDelete) {
		h.by = nil
	}
	return released
}

// othersAreItsTeam reports whether the first thread's serial regions are in order with all others. They are not
// with those of a thread that the program has started itself, which OMPT does not tell from a team's.
func (d *demand) othersAreItsTeam() bool { return d.overlapping[d.firstThread] }

// findRaces looks for overlapping claims that the schedule could put in another order, and forgets them all.
func (d *demand) findRaces() {
	mayCover := func(holder, user claimant) bool {
		bothSerial := !holder.concurrent && !user.concurrent
		inOrder := bothSerial || holder.concurrent != user.concurrent && d.othersAreItsTeam()
		return holder.enters && user.needs && holder.site != user.site && !inOrder
	}
	reach := map[claimant]uint64{} // the highest address that each has claimed so far
	byAddress := func(a, b claim) int { return cmp.Compare(a.host, b.host) }
	for _, c := range slices.SortedFunc(maps.Keys(d.claims), byAddress) {
		this := c.claimant
		for other, end := range reach {
			if end <= c.host {
				delete(reach, other)
			} else if mayCover(this, other) || mayCover(other, this) {
				d.races = true
			}
		}
		reach[this] = max(reach[this], c.host+c.bytes)
	}
	clear(d.claims)
}
