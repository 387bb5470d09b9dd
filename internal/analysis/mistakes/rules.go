package mistakes

import (
	"cmp"
	"slices"

	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/source"
)

// mistake is one case. While a later copy may still put it right, it is a suspicion of its mapping.
type mistake struct {
	form     Form
	site     *source.Site
	selected bool
	mapping  mapping // as it was then
	variable string  // as the construct at the site names it; "" if that is only a pointer

	count, bytes uint64 // count says how often it happened before it was confirmed
	first, last  uint64 // the addresses between which those bytes lie
	uncopied     uint64 // how many of them no later copy has carried
	time         int64
	thread       uint32
	nowait       bool
	unfilled     bool // the device's memory had never been filled
	unsure       bool // the device's memory could not be read
}

func (d *Detector) newMistake(f Form, m *mapping, s *model.Span) *mistake {
	c := s.Check
	x := &mistake{
		form: f, site: s.Site(), selected: d.selects(s), mapping: *m, variable: clauseText(s),
		count: 1, bytes: c.Changed, first: c.First, last: c.Last, uncopied: c.Changed,
		time: s.Start, thread: s.TID, nowait: s.Has(model.Nowait),
	}
	x.mapping.suspicions = nil
	return x
}

// selects applies the filter to a step as to the operation that it is a part of.
func (d *Detector) selects(s *model.Span) bool {
	operation := *s
	operation.Kind = model.Copy
	return d.Filter.Match(&operation)
}

// clauseText is the name of the step's item, unless that is a pointer, which an update would not follow.
func clauseText(s *model.Span) string {
	if s.Region == nil {
		return ""
	}
	if s.MapType == 0 { // a copy
		for _, item := range slices.Backward(s.Region.Items) {
			if item.Variable != "" && s.Host-item.Host < item.Bytes && s.Host+s.Bytes <= item.Host+item.Bytes {
				return item.Variable
			}
		}
	}
	if slices.ContainsFunc(s.Region.Items, func(item model.Item) bool {
		return item.Bytes == 0 && item.Host == s.Host && item.Variable == s.Variable
	}) {
		return ""
	}
	return s.Variable
}

func (x *mistake) overlaps(s *model.Span) bool { return s.Host <= x.last && x.first < s.Host+s.Bytes }

func (x *mistake) within(s *model.Span) bool { return s.Host <= x.first && x.last < s.Host+s.Bytes }

// cover makes the mistake one of the whole part, where no bytes can be singled out.
func (x *mistake) cover(s *model.Span, bytes uint64) {
	x.bytes, x.uncopied, x.first, x.last = bytes, bytes, s.Host, s.Host+s.Bytes-1
}

func pauses(s *model.Span) bool {
	return s.Command == ompt.ControlPause || s.Command == ompt.ControlEnd
}

// suspect keeps a mistake until it is confirmed or dropped. A loop's repetitions become one.
func (d *Detector) suspect(m *mapping, x *mistake) {
	for _, old := range m.suspicions {
		if old.repeatsAs(x) {
			old.count++
			old.bytes += x.bytes
			old.uncopied = x.uncopied
			return
		}
	}
	if len(m.suspicions) < maxOpen {
		m.suspicions = append(m.suspicions, x)
	}
}

func (x *mistake) repeatsAs(other *mistake) bool {
	samePart := x.first == other.first && x.last == other.last
	return samePart && x.form == other.form && x.site == other.site && x.thread == other.thread &&
		x.selected == other.selected
}

func (m *mapping) drop(which func(*mistake) bool) {
	m.suspicions = slices.DeleteFunc(m.suspicions, which)
}

func (d *Detector) confirm(m *mapping, which func(*mistake) bool) {
	m.drop(func(x *mistake) bool {
		if which(x) {
			d.report(x)
		}
		return which(x)
	})
}

// entered takes the end of a construct that maps with to. Bytes that still differ are ones that it did not copy.
func (d *Detector) entered(m *mapping, s *model.Span) {
	x := d.newMistake(IgnoredTo, m, s)
	// A kernel can reach a mapping through a pointer in another, without being given it.
	x.unfilled = s.Check.Unfilled > 0 && m.untouched && m.kernels == d.kernels[m.device]
	if x.unfilled {
		x.cover(s, s.Check.Unfilled)
	}
	if x.bytes > 0 {
		x.mapping.kernels = d.kernels[m.device]
		d.suspect(m, x)
	}
}

// exited takes the end of a construct that maps with from, after which the mapping is still held.
// A global may have been written by any kernel, since none needs to be given it.
func (d *Detector) exited(m *mapping, s *model.Span) {
	x := d.newMistake(IgnoredFrom, m, s)
	c := s.Check
	switch mayBeWritten := m.given || m.global && d.kernels[m.device] > m.kernels; {
	case c.Changed > 0:
	case mayBeWritten && !c.Readable:
		x.cover(s, s.Bytes)
		x.unsure = true
	case mayBeWritten && c.Unfilled > 0:
		x.cover(s, c.Unfilled)
		x.unsure = true
	default:
		return
	}
	d.suspect(m, x)
}

// given takes a kernel that is given a part of the mapping.
func (d *Detector) given(m *mapping, s *model.Span) {
	suspicions := len(m.suspicions)
	d.confirm(m, func(x *mistake) bool { return x.form == IgnoredTo && x.overlaps(s) && !s.Has(model.Concurrent) })
	m.untouched = m.untouched && len(m.suspicions) == suspicions // an earlier map is to blame
	onlyWrites := s.MapType.Has(model.MapFrom) && !s.MapType.Has(model.MapTo)
	// Several of a kernel's pointers may lead to the same bytes.
	repeated := m.lastRegion == s.Parent && m.staleTo == s.Check.Last
	if s.Check.Changed > 0 && !onlyWrites && !repeated {
		m.lastRegion, m.staleTo = s.Parent, s.Check.Last
		x := d.newMistake(Stale, m, s)
		if s.Check.Readable {
			x.mapping.given = s.Check.Written
		}
		// Beside other work, the changed bytes may be a part that is being prepared for another kernel.
		if s.Has(model.Concurrent) {
			d.suspect(m, x)
		} else {
			d.report(x)
		}
	}
	// With from as well, the clause is most often there for the result, and the kernel only writes.
	if s.Check.Unfilled > 0 && m.untouched && m.kernels == d.kernels[m.device] && !s.MapType.Has(model.MapFrom) {
		x := d.newMistake(IgnoredTo, m, s)
		x.unfilled = true
		x.cover(s, s.Check.Unfilled)
		d.report(x)
	}
	m.untouched = false
	m.given = m.given || s.MapType.Has(model.MapFrom) || !s.MapType.Has(model.MapTo) || s.MapType.Has(model.MapImplicit)
}

func (d *Detector) toDevice(m *mapping, s *model.Span) {
	m.lastCopy = s.Site()
	// The copy comes too late for a kernel that may have used the global, or that this thread has waited for.
	d.confirm(m, func(x *mistake) bool {
		return x.form == IgnoredTo && m.global && d.kernels[m.device] > x.mapping.kernels && !s.Has(model.Concurrent) ||
			x.form == Stale && x.within(s) && x.thread == s.TID && !x.nowait && !s.Has(model.Nowait)
	})
	m.drop(func(x *mistake) bool {
		if x.form == IgnoredFrom || !x.overlaps(s) {
			return false
		}
		carried := s.Check.Changed
		if x.unfilled || x.within(s) {
			carried = s.Bytes
		}
		carried = min(carried, x.uncopied)
		x.uncopied, x.bytes = x.uncopied-carried, x.bytes-carried
		return x.uncopied == 0
	})
}

func (d *Detector) fromDevice(m *mapping, s *model.Span) {
	switch c := s.Check; {
	case c.Changed == 0:
	case c.Readable && m.madeIn == s.Parent && s.Parent != 0 && !s.Has(model.Concurrent):
		d.wroteToHost(m, s)
	case len(d.arriving) < maxMappings:
		d.arriving[part{m.place, s.Host, s.Bytes}] = d.newMistake(Lost, m, s)
	}
	m.lastCopy = s.Site()
	d.confirm(m, func(x *mistake) bool { return x.form == IgnoredTo && x.overlaps(s) && !s.Has(model.Concurrent) })
	d.cameBack(m, s)
}

// wroteToHost takes a change of the host's bytes while the only thread waited for a kernel of the host plugin.
func (d *Detector) wroteToHost(m *mapping, s *model.Span) {
	c := Case{Form: HostPointer, Site: s.Site(), NamedAt: s.Site(), Name: m.name}
	c.Kernel, c.Access, c.Writes, c.IsMapped = s.Site(), s.CallStack().OwnFrames(), true, true
	d.add(c, d.Arrays.Find(s.Host), occurrence{times: 1, bytes: s.Check.Changed, time: s.Start})
}

// cameBack takes any reading of the device's bytes. A program that fetches a part has chosen what it needs.
func (d *Detector) cameBack(m *mapping, s *model.Span) {
	m.given, m.untouched, m.kernels = false, false, d.kernels[m.device]
	m.drop(func(x *mistake) bool { return x.form == IgnoredFrom && x.overlaps(s) })
}

func (d *Detector) arrived(s *model.Span, p part) {
	x := d.arriving[p]
	delete(d.arriving, p)
	if c := s.Check; x != nil && c.Changed > 0 {
		x.bytes, x.first, x.last = c.Changed, c.First, c.Last
		d.report(x)
	}
}

// name is the best text for a clause, and the site at which it is written so.
func (x *mistake) name() (string, *source.Site) {
	if x.variable != "" {
		return x.variable, x.site
	}
	return x.mapping.name, cmp.Or(x.mapping.made, x.site)
}
