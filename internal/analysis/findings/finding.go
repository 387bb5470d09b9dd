package findings

import (
	"slices"

	"omptel/internal/model"
	"omptel/internal/source"
)

// maxParts bounds memory, as under recursion.
const maxParts = 1 << 12

// Finding is one kind of waste, or of mistake, at one site.
type Finding struct {
	Kind  Kind
	Site  *source.Site
	Minor bool // it concerns only a few bytes at a time, or what the compiler maps for itself
	Count uint64
	Bytes uint64
	Cost
	Variables []string
	// MoreVariables says that there were too many to list.
	MoreVariables bool
	Parts         []*Part
	// MappedAt is the site that allocates the memory, if the copies are those of its mapping.
	MappedAt *source.Site
	// MapperParts is, for a SlowMapper, how many things the mappers list for each region.
	MapperParts uint64

	byKey map[partKey]*Part
	named map[string]bool
	last  *Part
}

// Part is what a finding has of one variable, as one stack reaches the site, for one cause.
type Part struct {
	Name  string // as the construct's clause spells it, such as u[0:n]; "" if unknown
	Stack *model.Stack
	Cause Cause
	Cost  Cost
	// With hashes, Repeats of its Copies brought nothing new.
	Repeats, Copies uint64

	// Only a Plain repeated allocation has these.
	arrays     []*mapped
	moreArrays bool   // there were too many to keep
	process    string // whose addresses they have
}

type partKey struct {
	stack    *model.Stack
	variable string
	cause    Cause
}

// Cause tells apart the cases of one kind that need different remedies.
type Cause uint8

// The causes.
const (
	Plain           Cause = iota
	Unseen                // a library may have used the memory
	NotGiven              // kernels ran, and none was given the array
	NoKernelBetween       // the copy is a second one from the device
	ByRoutine             // the memory is from omp_target_alloc
	Unstructured          // enter data allocates it, and exit data frees it
	InObject              // either of those, in an object's constructor or allocator; only a Topic has it
	SizeVaries
	Private // a firstprivate array
	Mostly  // most of the copies bring nothing new, but the others do

	// These are minor.
	FewBytes
	Descriptor
	Arguments // a kernel's small firstprivate data
	Seldom    // most of the copies bring something new
)

func (f *Finding) count(w *work) {
	f.Count += w.count
	f.Bytes += w.bytes
	f.Add(w.cost)
	if w.block != nil && w.key.Kind != model.Update && f.MappedAt == nil {
		f.MappedAt = w.block.Key.Site
	}
}

func (f *Finding) add(w *work, cause Cause) *Part {
	f.count(w)
	part := f.part(partKey{w.stack, w.variable, cause})
	part.Cost.Add(w.cost)
	return part
}

// part adds one if need be.
func (f *Finding) part(key partKey) *Part {
	const few = 8 // which are faster to compare than a key is to hash
	is := func(p *Part) bool { return p.Stack == key.stack && p.Cause == key.cause && p.Name == key.variable }
	if f.last != nil && is(f.last) {
		return f.last
	}
	if i := slices.IndexFunc(f.Parts[:min(len(f.Parts), few)], is); i >= 0 {
		f.last = f.Parts[i]
		return f.last
	}
	f.last = f.byKey[key]
	if f.last == nil {
		f.last = &Part{Name: key.variable, Stack: key.stack, Cause: key.cause}
		f.addPart(key, f.last)
	}
	return f.last
}

func (f *Finding) addPart(key partKey, part *Part) {
	if f.byKey == nil {
		f.byKey = map[partKey]*Part{}
	}
	if len(f.Parts) < maxParts {
		f.byKey[key] = part
		f.Parts = append(f.Parts, part)
	}
	f.addVariables(source.Variables(part.Name))
}

func (f *Finding) addVariables(names []string) {
	if f.named == nil {
		f.named = map[string]bool{}
	}
	for _, name := range names {
		switch {
		case f.named[name]:
		case len(f.Variables) < maxParts:
			f.named[name] = true
			f.Variables = append(f.Variables, name)
		default:
			f.MoreVariables = true
		}
	}
}

// Merge adds a finding of the same kind, such as another process's.
func (f *Finding) Merge(other *Finding) {
	f.Count += other.Count
	f.Bytes += other.Bytes
	f.MoreVariables = f.MoreVariables || other.MoreVariables
	f.Add(other.Cost)
	f.addVariables(other.Variables)
	slices.Sort(f.Variables)
	f.Parts = append(f.Parts, other.Parts[:min(len(other.Parts), max(0, maxParts-len(f.Parts)))]...)
	if f.MappedAt == nil {
		f.MappedAt = other.MappedAt
	}
	if f.MapperParts == 0 {
		f.MapperParts = other.MapperParts
	}
}

// minorCause recognises what the user cannot change, or would gain little by.
func minorCause(w *work) (cause Cause, minor bool) {
	const fewBytes = 64 // a reduction's scalar, or an attached pointer
	switch {
	case w.block != nil && w.block.descriptor:
		return Descriptor, true
	case w.block != nil && w.block.arguments:
		return Arguments, true
	}
	return FewBytes, w.bytes <= fewBytes*w.count
}
