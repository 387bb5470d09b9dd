package compare

import (
	"maps"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
)

// One program must give one verdict, on the host plugin and on a GPU. This file
// takes out the differences that are the runtime's.

// alignMappings leaves out what map clauses allocate and copy, if only one side can show that.
func (v *verdict) alignMappings(base, next *baseline.Baseline) (_, _ *baseline.Baseline, kept bool) {
	const leftOut = "Only kernels and memory routines are compared, and not what constructs allocate and copy: "
	switch {
	case base.SharedMemory && (next.SharedMemory || next.MayShareMemory):
		v.note("The baseline's device used the host's memory in place, and this run shows no more. " +
			"So no change of a map clause can be seen.")
		return base, next, true
	case base.SharedMemory:
		v.note(leftOut + "the baseline's device used the host's memory in place (unified or zero-copy memory). " +
			"A baseline from this run would guard those too.")
	case next.SharedMemory:
		v.ShowsLess = true
		v.note(leftOut + "this run's device used the host's memory in place (unified or zero-copy memory). " +
			"Update the baseline only from a run that copies, as on the host plugin. " +
			"If the program now requires unified_shared_memory, write it anew with omptel baseline.")
	case next.MayShareMemory && base.HasMappings():
		v.ShowsLess = true
		v.note(leftOut + "this run has none of that, and its device may have used the host's memory in place. " +
			"A trace from omptel run, with names, tells.")
	default:
		return base, next, true
	}
	v.WithoutMappings = true
	return base.WithoutMappings(), next.WithoutMappings(), false
}

// alignDeviceCopies makes a site's copies between devices comparable. A GPU
// makes each directly, and the host plugin makes two, through the host.
func alignDeviceCopies(pairs []pair, next *baseline.Baseline) {
	for i, p := range pairs {
		switch {
		case p.base == nil || p.next == nil || p.base.Kind != model.Copy.String():
		case p.base.Work[baseline.D2DCopies] == 0 && p.next.Work[baseline.D2DCopies] > 0:
			pairs[i].base = asDirect(p.base, p.next)
		case p.base.Work[baseline.D2DCopies] > 0 && p.next.Work[baseline.D2DCopies] == 0 && !next.SeenOnlyGPUs:
			pairs[i].next = asDirect(p.next, p.base)
		}
	}
}

// asDirect returns a site in which pairs of copies through the host count as
// direct ones: as many as the other side has, or as many as it lacks, if that is more.
func asDirect(staged, direct *baseline.Site) *baseline.Site {
	site := *staged
	site.Work = maps.Clone(staged.Work)
	for _, m := range []struct{ out, in, across baseline.Metric }{
		{baseline.D2HCopies, baseline.H2DCopies, baseline.D2DCopies},
		{baseline.D2HBytes, baseline.H2DBytes, baseline.D2DBytes},
	} {
		out, in := site.Work[m.out], site.Work[m.in]
		surplus := min(out-min(out, direct.Work[m.out]), in-min(in, direct.Work[m.in]))
		n := max(min(out, in, direct.Work[m.across]), surplus)
		site.Work[m.out] = out - n
		site.Work[m.in] = in - n
		site.Work[m.across] = n
	}
	return &site
}

// withoutHiddenMemsets leaves out the memsets that only one side has, if the other's runtime reports none.
func (c *comparison) withoutHiddenMemsets(pairs []pair) []pair {
	kept := slices.DeleteFunc(pairs, func(p pair) bool {
		isHidden := p.base == nil && c.base.HidesMemsets || p.next == nil && c.next.HidesMemsets
		return isHidden && p.site().Kind == model.Memset.String()
	})
	if len(kept) < len(pairs) {
		c.note("Memsets are not compared, since one side ran on a runtime that does not report them.")
	}
	return kept
}

// isLoad reports whether a site that only one side has shows just the runtime setting up an image.
// It guesses by sizes, and so only for a file of format 1, which may charge those few bytes to the
// line that first needed the image, beside that line's own site.
func isLoad(p pair, base, next *baseline.Baseline) bool {
	const fewBytes = 64
	s, in := p.base, base
	if s == nil {
		s, in = p.next, next
	}
	onBothSides := p.base != nil && p.next != nil
	isMemoryRoutine := s.Kind == model.Copy.String() || s.Kind == model.Alloc.String()
	if onBothSides || in.Schema != 1 || in.Observed || !isMemoryRoutine {
		return false
	}
	bytes := s.Work[baseline.H2DBytes] + s.Work[baseline.D2HBytes] + s.Work[baseline.AllocBytes]
	return bytes <= fewBytes*s.Count && sharesItsLine(in, s)
}

// sharesItsLine reports whether a site of another kind has the same place.
// The sites are sorted, so those lie together.
func sharesItsLine(b *baseline.Baseline, s *baseline.Site) bool {
	place := &baseline.Site{File: s.File, Function: s.Function, Line: s.Line}
	first, _ := slices.BinarySearchFunc(b.Sites, place, baseline.CompareSites)
	for _, other := range b.Sites[first:] {
		if other.Own() != s.Own() {
			break
		}
		if other.Kind != s.Kind {
			return true
		}
	}
	return false
}
