package baseline

import (
	"slices"

	"omptel/internal/model"
)

// WithoutMappings returns the baseline with only what shared memory shows too: its kernels, and the work
// of its memory routines. All that constructs allocate and copy is left out, since a file does not say
// which of that is for map clauses.
func (b *Baseline) WithoutMappings() *Baseline {
	rest := *b
	rest.Peaks, rest.CopySizes, rest.Overlapping = nil, nil, false
	rest.Sites = make([]*Site, len(b.Sites))
	for i, s := range b.Sites {
		rest.Sites[i] = s
		if !isConstruct(s.Kind) {
			continue
		}
		site := *s
		site.Work = Counts{}
		site.Work.add(Counts{Kernels: s.Work[Kernels]})
		site.Seen, site.SeenSizes, site.Most = site.Work, nil, nil
		site.Scheduled, site.MayHideSharing, site.Races = false, false, false
		rest.Sites[i] = &site
	}
	return &rest
}

// HasMappings reports whether any construct has allocated or copied, or may have.
func (b *Baseline) HasMappings() bool {
	return slices.ContainsFunc(b.Sites, func(s *Site) bool {
		return isConstruct(s.Kind) && (s.Scheduled || s.Work[Allocs]+s.Work[H2DCopies]+s.Work[D2HCopies] > 0)
	})
}

func isConstruct(kind string) bool {
	for k := model.Target; k.IsRegion(); k++ {
		if k.String() == kind {
			return true
		}
	}
	return false
}
