package baseline

import (
	"omptel/internal/analysis/totals"
	"omptel/internal/match"
)

// ForMatching describes a site to package match.
func (s *Site) ForMatching() match.Site {
	flow := func(count, bytes Metric) match.Amount {
		return match.Amount{Count: s.Work[count], Bytes: s.Work[bytes]}
	}
	return match.Site{
		Location:  s.Location(),
		Kind:      s.Kind,
		Count:     s.Count,
		Scheduled: s.Scheduled,
		Work: match.Work{
			Kernels: s.Work[Kernels],
			H2D:     flow(H2DCopies, H2DBytes),
			D2H:     flow(D2HCopies, D2HBytes),
			D2D:     flow(D2DCopies, D2DBytes),
			Allocs:  flow(Allocs, AllocBytes),
			Memsets: s.Work[Memsets],
		},
	}
}

// ForMatching describes the rows of one run as its baseline's sites would be, so that they are paired alike.
func ForMatching(rows []*totals.Row, root string) (sites []match.Site) {
	names := newNames(rows, root)
	for _, row := range rows {
		s := names.site(row.Key.Site, row.Key.Kind, "")
		s.Count, s.Work = row.Own.Count, countsOf(&row.Work)
		sites = append(sites, s.ForMatching())
	}
	return sites
}
