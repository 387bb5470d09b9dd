package mistakes

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/analysis/arrays"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// observations is what the observer has told.
type observations struct {
	unsettled []sighting // within a construct, whose clauses are known only when it ends
	// pointers has, by a kernel's access, the pointer by which it has reached memory that is in no array.
	pointers map[*model.Stack]model.Item
	Troubles []Trouble
	Restores []Restore
	// These are the lower bound: what a run copies that does so only when the other side reads.
	NeededH2D, NeededD2H uint64
}

// Trouble is why the observer has not seen all.
type Trouble struct {
	What journal.Seen
	At   *source.Site // nil if it has no place
}

// Restore is a copy that replaces a kernel's values by the host's older ones, which a kernel then reads.
// That is taken as meant. No access tells it from a loop that lacks its copy back.
type Restore struct {
	At   *source.Site
	Name string // "" if none is known
}

func (d *Detector) addRestore(s *model.Span) {
	const most = 64
	r := Restore{At: innermost(s.Access.Directive)}
	if array := d.Arrays.Find(s.Access.First); array != nil && len(array.Names) > 0 {
		r.Name = array.Names[0]
	}
	isKnown := func(old Restore) bool { return old.Name == r.Name && arrays.SameLine(old.At, r.At) }
	if r.At != nil && len(d.Restores) < most && !slices.ContainsFunc(d.Restores, isKnown) && !d.Filter.Ignores(r.At) {
		d.Restores = append(d.Restores, r)
	}
}

// IsRestore reports whether an access has read what a Restore brought: by an update, or by one construct that
// maps the host's values each time.
func IsRestore(seen *model.Access) bool {
	return seen.What == journal.SeenRestored ||
		seen.What == journal.SeenDropped && arrays.SameLine(innermost(seen.Directive), innermost(seen.MappedAgain))
}

// sighting is one of the observer's mistakes.
type sighting struct {
	*model.Access
	device int32
	time   int64
	array  *arrays.Array // nil for memory that only a device has, or that was never mapped
}

var formOf = map[journal.Seen]Form{
	journal.SeenStale: StaleOnDevice, journal.SeenDropped: Dropped, journal.SeenUnset: Unset,
	journal.SeenLost: Overwritten, journal.SeenOutside: Outside, journal.SeenUnmapped: Unmapped,
	journal.SeenTooLong: TooLong, journal.SeenHostPointer: HostPointer, journal.SeenDevicePointer: DevicePointer,
	journal.SeenFreed: Freed, journal.SeenReturned: Returned, journal.SeenUnawaited: Unawaited,
}

func (d *Detector) observe(s *model.Span) {
	const mostUnsettled = 1 << 12
	seen := s.Access
	form, isMistake := formOf[seen.What]
	switch {
	case seen.What == journal.SeenNeedToDevice:
		d.NeededH2D += seen.Bytes
		return
	case seen.What == journal.SeenNeedToHost:
		d.NeededD2H += seen.Bytes
		return
	case seen.IsForFix():
		return
	case IsRestore(seen):
		d.addRestore(s)
		return
	case !isMistake:
		d.Troubles = append(d.Troubles[:min(len(d.Troubles), 8)], Trouble{seen.What, seen.At.Own()})
		return
	case form == Returned && len(seen.At.Frames()) <= 1+len(inlinedIn(seen.At)): // the program's end
		return
	}
	x := sighting{Access: seen, device: s.Device, time: s.Start}
	if s.Bytes > 0 {
		x.array = d.Arrays.At(s.Extent(), cmp.Or(seen.Allocation.Own(), seen.Directive.Own(), seen.At.Own(), s.Site()))
	}
	inConstruct := seen.At.Kernel() != nil || form == TooLong || isDirective(innermost(seen.At))
	if inConstruct && len(d.unsettled) < mostUnsettled {
		d.unsettled = append(d.unsettled, x)
	} else {
		d.explain(x)
	}
}

// inlinedIn returns the calls in which a stack's innermost frame is inlined.
func inlinedIn(s *model.Stack) []source.Frame {
	if frames := s.Frames(); len(frames) > 0 {
		return frames[0].Callers
	}
	return nil
}

func isDirective(site *source.Site) bool {
	return site != nil && strings.HasPrefix(site.Callee, "__tgt_")
}

// Settle takes a span that the arrays have taken.
func (d *Detector) Settle(s *model.Span) {
	if len(d.unsettled) == 0 || !s.Kind.IsRegion() {
		return
	}
	for _, x := range d.unsettled {
		if _, isKnown := d.pointers[x.At]; x.What == journal.SeenHostPointer && !isKnown {
			if d.pointers == nil {
				d.pointers = map[*model.Stack]model.Item{}
			}
			d.pointers[x.At] = d.pointerBelow(s.Items, x.First)
		}
	}
	d.settle()
}

// pointerBelow finds the nearest of a kernel's pointers to unmapped memory that lies shortly below an address.
// That is for the stack and for globals, where no allocation says which array an address is in.
func (d *Detector) pointerBelow(items []model.Item, address uint64) (pointer model.Item) {
	nearest := uint64(8 << 20)
	for _, item := range items {
		isUnmapped := item.Type.Has(model.MapLiteral) || d.Arrays.Find(item.Host) == nil
		if item.Bytes == 0 && address-item.Host < nearest && isUnmapped {
			nearest, pointer = address-item.Host, item
		}
	}
	return pointer
}

// isCapturedScalar reports whether a kernel's lambda has followed its reference to a scalar. For a GPU, clang
// points that at the kernel's own copy, and for the host plugin it does not.
func isCapturedScalar(x sighting, pointer model.Item) bool {
	const largest = 16
	return pointer.Type.Has(model.MapLiteral) && x.Last-pointer.Host < largest
}

func (d *Detector) settle() {
	for _, x := range d.unsettled {
		d.explain(x)
	}
	d.unsettled = d.unsettled[:0]
}

// innermost is the call of a directive or a routine, even where that lies in a system's header.
func innermost(s *model.Stack) *source.Site {
	if frames := s.Frames(); len(frames) > 0 {
		return frames[0]
	}
	return nil
}

func (d *Detector) explain(x sighting) {
	var pointer model.Item
	if x.What == journal.SeenHostPointer && x.Allocation == nil {
		pointer = d.pointers[x.At]
	}
	if isCapturedScalar(x, pointer) {
		return
	}
	c := Case{Form: formOf[x.What], Name: pointer.Variable, Device: max(x.device, 0), MappedAt: innermost(x.Directive)}
	c.Evidence = Evidence{
		Access: x.At.OwnFrames(), Kernel: x.At.Kernel(), Writes: x.Writes, InPart: x.InPart,
		Written: x.Writer.Own(), WrittenIn: x.Writer.Kernel(), Other: x.Other, AllocatedAt: x.Allocation.Own(),
		Section: x.Section, Offsets: [2]int64{int64(x.First - x.Section.Start), int64(x.Last - x.Section.Start)},
		IsRoutine: c.MappedAt != nil && c.MappedAt.Routine != "",
	}
	if at := innermost(x.At); at != nil && !strings.HasPrefix(at.Callee, "__tgt_") {
		c.Callee = at.Callee
	}
	if variable := d.declaration(model.Extent{Start: x.First}); variable != nil && c.MappedAt == nil {
		c.Global, c.Name = true, variable.Variable
	}
	switch {
	case c.Form == StaleOnDevice && x.device == model.NoDevice:
		c.Form, c.Device = StaleOnHost, max(x.Other, 0)
	case c.Form == Dropped && c.Kernel == nil, c.Form == Unset && c.Kernel == nil:
		c.Device = model.NoDevice
	}
	blame(&c, x.array)
	name(&c, x)
	d.add(c, x.array, occurrence{x.At, x.Writer, x.Times, x.Bytes, x.time})
}

// blame finds the directive that is wrong, or next to which one is missing.
func blame(c *Case, array *arrays.Array) {
	access := c.AccessAt()
	after := func(site *source.Site) int64 { return cmp.Or(array.UseAt(site), &arrays.Use{}).Time }
	mapping := array.LastUse(func(u *arrays.Use) bool { return u.Allocated })
	// An implicit map asks for no copy in particular.
	ignored := func(test func(*arrays.Use) bool, since int64) *source.Site {
		u := array.LastUse(func(u *arrays.Use) bool { return test(u) && u.Time >= since && !u.Type.Has(model.MapImplicit) })
		if u == nil {
			return nil
		}
		c.IsIgnoredMap = true
		return u.Site
	}
	shortUpdate := func(u *arrays.Use) bool {
		inbound := c.Form == StaleOnHost && u.CopiedFrom && u.Time >= after(c.WrittenIn)
		wrong := model.Extent{Start: c.Section.Start + uint64(c.Offsets[0])}
		return u.Kind == model.Update && (inbound || c.Form == StaleOnDevice && u.CopiedTo) &&
			u.Section.Bytes > 0 && !u.Section.Holds(wrong)
	}
	c.ShortUpdate = cmp.Or(array.LastUse(shortUpdate), &arrays.Use{}).Site
	switch c.Form {
	case StaleOnHost:
		c.Site = cmp.Or(ignored((*arrays.Use).IgnoredFrom, after(c.WrittenIn)), c.WrittenIn, c.Written)
		if mapping != nil {
			c.MappedAt = mapping.Site
		}
	case StaleOnDevice:
		c.Site = c.Kernel
		c.IsIgnoredMap = array.UseAt(c.Kernel) != nil && ignored((*arrays.Use).IgnoredTo, after(c.Kernel)) != nil
	case Dropped:
		c.Site = c.MappedAt
		if made := array.UseAt(c.MappedAt); made != nil && !made.Freed {
			c.Site = cmp.Or(array.LastUse(func(u *arrays.Use) bool { return u.Freed }), made).Site
		}
	case Unset:
		c.Site = c.MappedAt
		if c.Kernel != nil {
			c.Site = cmp.Or(ignored((*arrays.Use).IgnoredTo, after(c.MappedAt)), c.Site)
		}
	case HostPointer:
		c.Site = c.Kernel
		last := array.LastUse(func(u *arrays.Use) bool { return u.Allocated || u.Freed })
		c.IsMapped = last != nil && (!last.Freed || arrays.SameLine(last.Site, c.Kernel))
	case DevicePointer:
		c.Site = access
	default:
		c.Site = c.MappedAt
	}
	c.Site = cmp.Or(c.Site, c.Kernel, access, &source.Site{})
	c.Clause = array.UseAt(c.Site)
}

// name chooses among the array's names: a section that holds the bytes, and at best one that holds at the access.
func name(c *Case, x sighting) {
	holds := func(u *arrays.Use) bool {
		return u.Variable != "" && u.Section.Holds(model.Extent{Start: x.First})
	}
	ofClause := c.Clause
	if ofClause != nil && ofClause.Variable == "" {
		ofClause = nil
	}
	use := ofClause
	if c.Form == StaleOnHost || c.Form == StaleOnDevice || use == nil {
		use = cmp.Or(
			nearestUse(x.array, c.Access, holds),
			x.array.LastUse(func(u *arrays.Use) bool { return holds(u) && u.Allocated }),
			x.array.LastUse(holds), ofClause,
			x.array.LastUse(func(u *arrays.Use) bool { return u.Variable != "" && u.Allocated }),
			x.array.LastUse(func(u *arrays.Use) bool { return u.Variable != "" }))
	}
	if use != nil {
		c.Name, c.NamedAt = use.Variable, use.Site
	} else if c.Name == "" && x.array != nil && len(x.array.Names) > 0 {
		c.Name = x.array.Names[0]
	}
	c.NamedAt = cmp.Or(c.NamedAt, c.Site)
}

// nearestUse finds a use in the innermost of some frames that has any. An update's section is its last choice.
func nearestUse(array *arrays.Array, frames []*source.Site, test func(*arrays.Use) bool) *arrays.Use {
	for _, at := range frames {
		isHere := func(u *arrays.Use) bool {
			return test(u) && u.Site.Function == at.Function && u.Site.Path() == at.Path()
		}
		maps := func(u *arrays.Use) bool { return isHere(u) && u.Kind != model.Update }
		if use := cmp.Or(array.LastUse(maps), array.LastUse(isHere)); use != nil {
			return use
		}
	}
	return nil
}
