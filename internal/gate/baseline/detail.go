package baseline

import (
	"maps"
	"slices"
)

// Detail is what tells sites of one pragma apart. Two baselines can be compared only in the detail that both have.
type Detail int

// The details.
const (
	Callers Detail = 1 << iota
	Lambdas
)

// Key is equal for the same site in every test and repetition of one run.
type Key struct {
	own, lambda, caller Place
	kind                string
}

// Key identifies the site within its run.
func (s *Site) Key() Key { return s.KeyWithout(0) }

// KeyWithout is equal for the sites that differ only in a detail.
func (s *Site) KeyWithout(detail Detail) Key {
	key := Key{own: s.Own(), kind: s.Kind}
	if s.Lambda != nil && detail&Lambdas == 0 {
		key.lambda = s.Lambda.Place
	}
	if s.Caller != nil && detail&Callers == 0 {
		key.caller = *s.Caller
	}
	return key
}

// Without returns the baseline with its own sites pooled where they differ only in a detail.
func (b *Baseline) Without(detail Detail) *Baseline {
	pooled := *b
	pooled.Sites = SitesWithout(b.Sites, detail)
	return &pooled
}

// SitesWithout pools the sites that differ only in a detail. It changes none of them.
func SitesWithout(sites []*Site, detail Detail) []*Site {
	if !slices.ContainsFunc(sites, func(s *Site) bool { return s.KeyWithout(detail) != s.Key() }) {
		return sites
	}
	byKey := map[Key]*Site{}
	for _, s := range sites {
		key := s.KeyWithout(detail)
		if byKey[key] != nil {
			byKey[key].add(s)
			continue
		}
		pool := &Site{
			File: s.File, Function: s.Function, Line: s.Line, Kind: s.Kind,
			Source: s.Source, Library: s.Library, Placement: s.Placement, HasIf: s.HasIf,
			Most: Counts{}, Work: Counts{}, Seen: Counts{}, SeenSizes: map[Metric][]uint64{},
		}
		if detail&Lambdas == 0 {
			pool.Lambda = s.Lambda
		}
		if detail&Callers == 0 {
			pool.Caller, pool.CallerSource = s.Caller, s.CallerSource
		}
		pool.add(s)
		pool.Origin = s
		byKey[key] = pool
	}
	return slices.SortedFunc(maps.Values(byKey), CompareSites)
}

// add pools another site into s, which then stands for no single one.
func (s *Site) add(other *Site) {
	s.Origin = nil
	s.Count += other.Count
	s.SingleTeam += other.SingleTeam
	s.MayHideSharing = s.MayHideSharing || other.MayHideSharing
	s.Races = s.Races || other.Races
	s.combineMost(other.Most, plus)
	s.Work.add(other.Work)
	s.Seen.add(other.Seen)
	mergeSizes(s.SeenSizes, other.SeenSizes)
	for i, time := range other.Times {
		if i == len(s.Times) {
			s.Times = append(s.Times, 0)
		}
		s.Times[i] += time
	}
	if s.Scheduled || other.Scheduled {
		s.markScheduled()
	}
}
