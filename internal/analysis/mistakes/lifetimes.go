package mistakes

import (
	"cmp"
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

const maxOrphans = 1 << 8

// lifetimes is what tells a mapping that has outlived its memory, and why the runtime has aborted.
type lifetimes struct {
	declared   []model.Item // present without an allocation
	orphans    []orphan
	unfinished []model.Span // the regions in which the process ended
	inKernel   bool         // it ended in a kernel
}

// orphan is a mapping whose memory on the host has ended.
type orphan struct {
	model.Extent
	*Case
}

// declaration returns the variable that holds some memory, or nil.
func (l *lifetimes) declaration(memory model.Extent) *model.Item {
	if i := slices.IndexFunc(l.declared, func(item model.Item) bool { return item.Extent().Holds(memory) }); i >= 0 {
		return &l.declared[i]
	}
	return nil
}

func (d *Detector) followLifetimes(s *model.Span) {
	d.offloads = d.offloads || s.Counts()
	switch {
	case s.Kind == model.Alloc && s.MapType != 0 && !s.MapType.Has(model.MapPrivate):
		d.Allocations++
	case s.Kind == model.Checked && s.Check.Step == journal.CheckDeclared,
		s.Kind == model.Associate && d.declaration(s.Extent()) == nil:
		d.declared = append(d.declared, model.Item{Host: s.Host, Bytes: s.Bytes, Variable: s.Variable})
	case s.Kind == model.Checked && s.Check.Step == journal.CheckInModule && s.Check.Last > 0:
		d.checkGlobal(s)
	case s.Kind == model.Free:
		d.orphans = slices.DeleteFunc(d.orphans, func(o orphan) bool { return o.Start == s.Host })
	case s.Kind == model.Kernel:
		d.inKernel = d.inKernel || s.Has(model.Unfinished)
	case s.Kind.IsRegion():
		d.findReuse(s)
		if s.Has(model.Unfinished) {
			d.unfinished = append(d.unfinished, *s)
		}
	}
}

// checkGlobal takes a new section of a global variable. The observer has the bounds of all other memory.
func (d *Detector) checkGlobal(s *model.Span) {
	end, section := s.Check.Last, s.Extent()
	if section.End() <= end {
		return
	}
	c := Case{Form: TooLong, Site: s.Site(), NamedAt: s.Site(), MappedAt: s.Site(), Name: s.Variable}
	if s.Region != nil {
		for _, item := range s.Region.Items {
			if item.Extent() == section {
				c.Name = cmp.Or(item.Variable, c.Name)
			}
		}
	}
	c.Access = s.CallStack().OwnFrames()
	c.Section, c.Offsets = section, [2]int64{int64(end - section.Start), int64(section.Bytes) - 1}
	d.add(c, d.Arrays.At(section, s.Site()), occurrence{times: 1, bytes: section.End() - end, time: s.Start})
}

// endedWhileMapped takes the check's word for it.
func (d *Detector) endedWhileMapped(m *mapping, s *model.Span) {
	c := Case{Form: Returned, Site: cmp.Or(m.made, s.Site()), MappedAt: m.made, Name: m.name, Device: s.Device}
	c.NamedAt, c.Section = c.Site, s.Extent()
	if s.Check.Step == journal.CheckFreed {
		c.Form, c.Access = Freed, s.Stack.OwnFrames()
	}
	d.add(c, d.Arrays.Find(s.Host), occurrence{times: 1, bytes: s.Bytes, time: s.Start})
}

// LLVM 19 to 22 never count down a structure that has a mapper, and 19 loses one that lies on the way to a
// member's data. That is no mistake of the program's, and matters only if another array meets the mapping.
func isKeptByRuntime(array *arrays.Array, mappedAt *source.Site) bool {
	made := array.UseAt(mappedAt)
	return made != nil && (made.BesideMapper || made.Kind == model.Target)
}

func (l *lifetimes) addOrphan(memory model.Extent, c *Case) {
	if c != nil && len(l.orphans) < maxOrphans {
		l.orphans = append(l.orphans, orphan{memory, c})
	}
}

// findReuse looks for a later array that the runtime takes for an orphan. Unmapping that is no use of it.
func (l *lifetimes) findReuse(region *model.Span) {
	for _, o := range l.orphans {
		for _, item := range region.Items {
			memory := item.Extent()
			meets := o.Overlaps(memory) || o.Holds(memory)
			isRelease := region.Kind == model.ExitData && !item.Type.Has(model.MapFrom)
			if meets && !isRelease && (o.ReusedBy == nil || region.Has(model.Unfinished)) {
				o.ReusedBy = &arrays.Use{Site: region.Site(), Variable: item.Variable, Section: memory, Type: item.Type}
				o.Aborted = region.Has(model.Unfinished) && !l.inKernel && !o.Holds(memory)
			}
		}
	}
}

// explainAbort finds the clause that the runtime has refused, where a process ended within a construct.
func (d *Detector) explainAbort(p *model.Result) {
	if d.inKernel || p.IsRunning() || p.Paused || len(p.Losses()) > 0 {
		return
	}
	for _, region := range d.unfinished {
		for _, item := range region.Items {
			c, isRefused := d.refusal(&region, item, p.Blocks)
			if !isRefused {
				continue
			}
			if cause := d.tooLongOver(item.Extent()); cause != nil && c.Form == Extends {
				cause.Aborted = true
			} else {
				d.add(c, d.Arrays.Find(item.Host), occurrence{times: 1, bytes: item.Extent().Bytes, time: region.Start})
			}
			break
		}
	}
}

// tooLongOver finds a section that goes beyond its allocation, and overlaps some memory.
func (d *Detector) tooLongOver(memory model.Extent) *Case {
	for _, i := range d.incidents {
		if c := &i.cases[0]; c.Form == TooLong && c.Section.Overlaps(memory) {
			return c
		}
	}
	return nil
}

func (d *Detector) refusal(region *model.Span, item model.Item, live []*model.Block) (c Case, isRefused bool) {
	memory := item.Extent()
	c = Case{Form: Absent, Site: region.Site(), NamedAt: region.Site(), Name: item.Variable, Device: max(region.Device, 0)}
	c.Access = region.Stack.OwnFrames()
	isOrphans := slices.ContainsFunc(d.orphans, func(o orphan) bool { return o.Overlaps(memory) })
	if item.Host == 0 || item.Type.Has(model.MapPrivate) || isOrphans || d.declaration(memory) != nil {
		return c, false
	}
	for _, b := range live {
		mapped := model.Extent{Start: b.Host, Bytes: b.Bytes}
		switch {
		case b.Device != c.Device:
		case mapped.Holds(memory):
			return c, false
		case mapped.Overlaps(memory):
			c.Form, c.MappedAt, c.MappingName = Extends, b.Key.Site, b.Variable
		}
	}
	maps := region.Kind == model.Target || region.Kind == model.EnterData
	return c, item.Type.Has(model.MapPresent) || c.Form == Extends && maps && !item.Type.Has(model.MapImplicit)
}
