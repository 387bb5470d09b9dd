package emitter

import (
	"cmp"
	"slices"
	"time"

	"omptel/internal/model"
)

// A vacant range holds no offloading, and a program may have millions of them.
// So that they do not scatter the regions over many traces, those beyond a share
// are set aside in segments of their own. So that they do not use up the span
// limit, they wait until the end, when the longest get what the rest has left.

const (
	freeVacant  = 1000 // so many stay in place besides one for each other span
	longVacant  = int64(time.Millisecond)
	firstAside  = 1 << 30 // the segments set aside are numbered from here
	promptShare = 50      // the overview's first vacant ranges do not wait, up to this fraction of the limit
)

type vacancies struct {
	inPlace, others int
	prompt          int
	aside           []item // for the next segment of them
	isAside         map[uint64]bool
	segments        int
	waiting         []waitingRange
	shortest        int64 // a range that is shorter has no chance of being sent
}

type waitingRange struct {
	item
	home         *segment // nil for the overview
	parentIsHere bool
	parentWaits  bool
}

// setAside reports whether it has taken a span for a segment of vacant ranges.
func (e *Emitter) setAside(root []item) bool {
	v, s := &e.vacant, &root[0]
	if !s.Has(model.Vacant) {
		return false
	}
	if v.inPlace < freeVacant+v.others || s.Duration() >= longVacant || e.overview.awaited[s.ID] || e.boundary.awaits(s.ID) {
		v.inPlace++
		return false
	}
	// The latest ones stay at hand for takeBack.
	if v.aside, v.isAside[s.ID] = append(v.aside, *s), true; len(v.aside) >= 2*segmentSpans {
		e.offerAside(segmentSpans)
	}
	return true
}

// offerAside makes a segment of the n oldest ranges that were set aside.
func (e *Emitter) offerAside(n int) {
	v := &e.vacant
	v.segments++
	full := &segment{number: firstAside + v.segments, aside: true}
	full.add(v.aside[:n])
	e.offer(full)
	for i := range n {
		delete(v.isAside, v.aside[i].ID)
	}
	v.aside = slices.Delete(v.aside, 0, n)
}

// takeBack returns the ranges around a span that were set aside, outermost first.
// They were not vacant after all: a host task that was made in them has offloaded since.
func (v *vacancies) takeBack(s *model.Span) (ranges []item) {
	for id := s.Parent; v.isAside[id]; {
		i := slices.IndexFunc(v.aside, func(it item) bool { return it.ID == id })
		it := v.aside[i]
		v.aside = slices.Delete(v.aside, i, i+1)
		delete(v.isAside, id)
		id, it.Seen = it.Parent, s.Seen
		if it.Flags &^= model.Vacant; v.isAside[id] {
			it.Flags |= model.LateChild
		}
		ranges = slices.Insert(ranges, 0, it)
	}
	return ranges
}

// mayGoNow says whether a span of the overview need not wait for the end.
func (e *Emitter) mayGoNow(it *item) bool {
	if !it.Has(model.Vacant) || e.budget.limit == 0 {
		return true
	}
	e.vacant.prompt++
	return e.vacant.prompt <= e.budget.limit/promptShare
}

// postponeVacant takes the vacant ranges out of a full segment's selection,
// except those in which a task has offloaded after their end.
func (e *Emitter) postponeVacant(s *segment) {
	if e.budget.limit == 0 || s.vacant == 0 {
		return
	}
	waits, here := map[uint64]*item{}, s.parents()
	for i := range s.items {
		if it := &s.items[i]; it.selected && it.Has(model.Vacant) {
			waits[it.ID] = it
		}
	}
	for i := range s.items {
		if it := &s.items[i]; it.selected && !it.Has(model.Vacant) {
			for outer := waits[it.Parent]; outer != nil; outer = waits[outer.Parent] {
				delete(waits, outer.ID)
			}
		}
	}
	for i := range s.items {
		if it := &s.items[i]; waits[it.ID] != nil {
			e.vacant.hold(waitingRange{*it, s, here[it.Parent], waits[it.Parent] != nil}, e.budget.limit)
			it.selected = false
			s.selected--
		}
	}
}

func (v *vacancies) hold(r waitingRange, limit int) {
	if r.Duration() < v.shortest {
		return
	}
	if v.waiting = append(v.waiting, r); len(v.waiting) > limit+limit/4 {
		v.sort()
		v.waiting = slices.Delete(v.waiting, limit, len(v.waiting))
		v.shortest = v.waiting[limit-1].Duration() + 1
	}
}

// sort puts the longest first.
func (v *vacancies) sort() {
	slices.SortFunc(v.waiting, func(a, b waitingRange) int {
		return cmp.Or(cmp.Compare(b.Duration(), a.Duration()), cmp.Compare(a.ID, b.ID))
	})
}

// sendVacant spends what is left of the limit.
func (e *Emitter) sendVacant() {
	v, o := &e.vacant, &e.overview
	for _, it := range o.unsent {
		if it.selected && it.Has(model.Vacant) {
			v.waiting = append(v.waiting, waitingRange{*it, nil, o.holds(it.Parent), !o.sent[it.Parent] && o.holds(it.Parent)})
		}
	}
	v.sort()
	sent := map[uint64]bool{}
	// A range that has outlived its parent may be the longer one, and then needs another round.
	for before := -1; before < len(sent); {
		before = len(sent)
		for i := range v.waiting {
			if r := &v.waiting[i]; !sent[r.ID] && (!r.parentWaits || sent[r.Parent]) && e.budget.allows(1) && e.sendWaiting(r) {
				sent[r.ID] = true
			}
		}
	}
}

// sendWaiting reports false if the limit has left out the range's segment.
func (e *Emitter) sendWaiting(r *waitingRange) bool {
	traceID, root := e.ids.overview, partDetail.id()
	if home := r.home; home != nil {
		if !home.sent && home.selected > 0 {
			return false
		}
		if !home.sent { // it has only vacant ranges
			e.sendSegment(home)
		}
		traceID, root = e.ids.trace(home.number), idSegment|uint64(home.number)
	}
	e.budget.spent++
	e.sendItem(&r.item, traceID, root, r.parentIsHere)
	return true
}
