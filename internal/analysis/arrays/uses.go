package arrays

import (
	"slices"

	"omptel/internal/model"
	"omptel/internal/source"
)

const maxUses = 256

// Use is what a construct did with an array, the last time that it ran. The two ends of a target data are one.
type Use struct {
	Site     *source.Site
	Kind     model.Kind // of its last region
	Device   int32
	Time     int64 // at which that began
	Variable string
	Section  model.Extent // that Variable stands for; it has no bytes if that is a pointer
	Type     model.MapType

	Allocated, Freed, CopiedTo, CopiedFrom bool
	// BesideMapper says that a clause names the array itself, and that the construct has run a mapper.
	BesideMapper bool

	region uint64
}

// SameLine reports whether two sites are known to be on one line, however each of them was found.
func SameLine(a, b *source.Site) bool {
	if a == nil || b == nil {
		return false
	}
	if a.Line+a.NearLine == 0 {
		return a.Address() == b.Address()
	}
	return a.Line+a.NearLine == b.Line+b.NearLine && a.Path() == b.Path()
}

// UseAt returns the use by the construct at a site, or nil.
func (a *Array) UseAt(site *source.Site) *Use {
	return a.LastUse(func(u *Use) bool { return u.Site == site || SameLine(u.Site, site) })
}

// LastUse returns the latest of the uses that pass a test, or nil.
func (a *Array) LastUse(test func(*Use) bool) (last *Use) {
	if a == nil {
		return nil
	}
	for _, u := range a.Uses {
		if (last == nil || u.Time > last.Time) && test(u) {
			last = u
		}
	}
	return last
}

// useIn returns the use by a region. That begins afresh with the region's first span.
func (a *Array) useIn(region uint64, site *source.Site, start int64) *Use {
	i := slices.IndexFunc(a.Uses, func(u *Use) bool { return u.Site == site })
	if i < 0 {
		a.Uses = append(a.Uses[max(0, len(a.Uses)-maxUses):], &Use{Site: site})
		i = len(a.Uses) - 1
	}
	if a.Uses[i].region != region {
		a.Uses[i] = &Use{Site: site, Time: start, region: region}
	}
	return a.Uses[i]
}

func (u *Use) do(operation *model.Span) {
	u.Allocated = u.Allocated || operation.Kind == model.Alloc
	u.Freed = u.Freed || operation.Kind == model.Free
	u.CopiedTo = u.CopiedTo || operation.Direction == model.HostToDevice
	u.CopiedFrom = u.CopiedFrom || operation.Direction == model.DeviceToHost
	u.Device = operation.Device
	if u.Variable == "" && operation.Variable != "" {
		u.Variable, u.Section, u.Type = operation.Variable, operation.Extent(), operation.MapType
	}
}

// name takes one of the region's items. Of several, the largest stands for all.
func (u *Use) name(region *model.Span, item model.Item) {
	u.Kind, u.Device = region.Kind, region.Device
	memory := item.Extent()
	if memory.Bytes > 0 {
		u.Type |= item.Type
		u.BesideMapper = region.MapperParts > 0
	}
	if item.Variable != "" && (u.Variable == "" || memory.Bytes > u.Section.Bytes) {
		u.Variable, u.Section = item.Variable, memory
	}
}

// IgnoredTo reports whether a clause asked for a copy to the device, and the data was present already.
func (u *Use) IgnoredTo() bool {
	return u.Type.Has(model.MapTo) && !u.CopiedTo && !u.Allocated && (u.Kind == model.Target || u.Kind == model.EnterData)
}

// IgnoredFrom reports whether a clause asked for a copy back, and another construct still held the mapping.
func (u *Use) IgnoredFrom() bool {
	return u.Type.Has(model.MapFrom) && !u.CopiedFrom && !u.Freed && (u.Kind == model.Target || u.Kind == model.ExitData)
}
