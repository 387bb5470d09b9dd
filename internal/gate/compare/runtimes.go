package compare

import (
	"maps"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
)

// One program must give one verdict, on the host plugin and on a GPU. This file
// takes out the differences that are the runtime's.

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
		{baseline.D2HCopies, baseline.H2DCopies, baseline.D2DCopies}, {baseline.D2HBytes, baseline.H2DBytes, baseline.D2DBytes},
	} {
		out, in := site.Work[m.out], site.Work[m.in]
		surplus := min(out-min(out, direct.Work[m.out]), in-min(in, direct.Work[m.in]))
		n := max(min(out, in, direct.Work[m.across]), surplus)
		site.Work[m.out], site.Work[m.in], site.Work[m.across] = out-n, in-n, n
	}
	return &site
}

// throughHost is a site's value of a metric, had each copy between devices been two.
func throughHost(s *baseline.Site, m baseline.Metric) uint64 {
	switch m {
	case baseline.H2DCopies, baseline.D2HCopies:
		return s.Work[m] + s.Work[baseline.D2DCopies]
	case baseline.H2DBytes, baseline.D2HBytes:
		return s.Work[m] + s.Work[baseline.D2DBytes]
	case baseline.D2DCopies, baseline.D2DBytes:
		return 0
	}
	return s.Work[m]
}

// withoutLoads returns a baseline's sites without those that only show the runtime
// setting up an image. Older files charge those few bytes to the line that first
// needed the image, beside that line's own site. If the other side has such a
// line too, it is the program's.
func withoutLoads(b, other *baseline.Baseline) []*baseline.Site {
	const fewBytes = 64
	if b.Observed {
		return b.Sites
	}
	return slices.DeleteFunc(slices.Clone(b.Sites), func(s *baseline.Site) bool {
		bytes := s.Work[baseline.H2DBytes] + s.Work[baseline.D2HBytes] + s.Work[baseline.AllocBytes]
		return (s.Kind == model.Copy.String() || s.Kind == model.Alloc.String()) && bytes <= fewBytes*s.Count && sharesItsLine(b, s) &&
			!slices.ContainsFunc(other.Sites, func(o *baseline.Site) bool {
				return o.Kind == s.Kind && o.Function == s.Function && sharesItsLine(other, o)
			})
	})
}

func sharesItsLine(b *baseline.Baseline, s *baseline.Site) bool {
	return slices.ContainsFunc(b.Sites, func(o *baseline.Site) bool {
		return o.File == s.File && o.Function == s.Function && o.Line == s.Line && o.Kind != s.Kind
	})
}
