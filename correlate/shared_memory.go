package correlate

import (
	"slices"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// No callback says that a device uses the host's memory in place. The program may require that, and LLVM
// chooses it by itself on an APU such as the MI300A. It then shows as mappings for which nothing is allocated.

// memoryUse gathers the signs for and against that.
type memoryUse struct {
	required bool
	declared []model.Item // the declare target variables, which are on the device without an allocation

	reportsData bool // the runtime has promised to report data operations
	launched    bool
	operated    bool // there has been a data operation of the program's
	allocated   bool // or associated, for a mapping
	mapped      bool // a construct has mapped data that needs an allocation
}

func (u *memoryUse) declare(r *journal.DeclaredFields) {
	const most = 1 << 16
	switch {
	case r.UnifiedMemory():
		u.required = true
	case len(u.declared) < most:
		u.declared = append(u.declared, model.Item{Host: r.Host(), Bytes: r.Bytes()})
	default:
		u.allocated = true // any item may be one of the rest
	}
}

// operation takes one that has ended.
func (u *memoryUse) operation(s *pending) {
	if s.Kind == model.Kernel {
		u.launched = true
		return
	}
	if u.allocated || s.Has(model.PartOfLoad) {
		return
	}
	u.operated = true
	u.allocated = s.Kind == model.Associate || s.Kind == model.Alloc && s.region != nil && !isFirstprivate(s)
}

// isFirstprivate reports whether a region's allocation is for such data, which
// is copied in any case. LLVM packs small items into one, which has no map type.
func isFirstprivate(alloc *pending) bool {
	isPrivate := func(item model.Item) bool { return item.Type.Has(model.MapPrivate) }
	return alloc.MapType.Has(model.MapPrivate) || alloc.MapType == 0 && slices.ContainsFunc(alloc.region.Items, isPrivate)
}

// region takes one that has ended. A target region without a kernel has run on the host.
func (u *memoryUse) region(s *pending) {
	if u.allocated || u.mapped || s.Has(model.Unfinished|model.HostFallback) {
		return
	}
	if s.Kind == model.EnterData || s.Kind == model.Target && s.lastOpEnd != 0 {
		u.mapped = slices.ContainsFunc(s.Items, u.needsAllocation)
	}
}

func (u *memoryUse) needsAllocation(item model.Item) bool {
	holds := func(variable model.Item) bool { return item.Host-variable.Host < variable.Bytes }
	return item.Host != 0 && item.Bytes > 0 && !item.Type.Has(model.MapPrivate|model.MapLiteral|model.MapReturnParam) &&
		!slices.ContainsFunc(u.declared, holds)
}

// sharedMemory draws the conclusion, at the journal's end.
func (c *Correlator) sharedMemory() model.SharedMemory {
	u := &c.memoryUse
	// Data may have been mapped in a pause, in the part that a ring has dropped, or by the parent of a fork.
	sawAllAllocs := !c.Paused && c.DroppedTime == 0 && c.facts.Text("pid") == c.facts.Text("origin_pid")
	sawClauses := c.facts.Text("declarations") == "1"
	switch {
	case u.required:
		return model.UnifiedMemory
	case u.allocated || !u.reportsData:
		return model.NotShared
	case sawAllAllocs && sawClauses && u.mapped:
		return model.ZeroCopy
	case !u.launched || sawAllAllocs && sawClauses || sawClauses && !u.mapped:
		return model.NotShared
	case c.mayUseZeroCopy():
		return model.LikelyZeroCopy
	case sawAllAllocs && !u.operated:
		return model.MaybeShared
	}
	return model.NotShared
}
