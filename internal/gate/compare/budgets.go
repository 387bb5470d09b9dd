package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
)

// matches reports whether a pattern names a site's pragma, its lambda or its caller.
func matches(pattern string, s *baseline.Site) bool {
	names := func(p baseline.Place) bool { return model.MatchSite(pattern, p.File, p.Function, p.Line) }
	return names(s.Own()) || s.Lambda != nil && names(s.Lambda.Place) || s.Caller != nil && names(*s.Caller) ||
		s.Origin != nil && matches(pattern, s.Origin)
}

func (c *Config) ignores(s *baseline.Site) bool {
	return s != nil && slices.ContainsFunc(c.Ignore, func(pattern string) bool { return matches(pattern, s) })
}

func (c *Config) ignoresEither(p pair) bool { return c.ignores(p.base) || c.ignores(p.next) }

// checkBudgets holds the whole run against each budget, with all its tests.
func (v *verdict) checkBudgets(run *baseline.Baseline, config *Config) {
	sites := slices.DeleteFunc(slices.Clone(run.Sites), config.ignores)
	for _, b := range config.Budgets {
		used, largest, unknown := spent(b, run, sites)
		switch {
		case used > b.Limit:
			v.Regressions = append(v.Regressions, overBudget(b, used, largest))
		case run.SharedMemory && b.Metric != baseline.Kernels:
			v.note("The %s budget does not cover map clauses here, since the device used the host's memory in place.",
				b.Metric)
		case unknown:
			v.note("The %s budget needs a trace: a baseline file leaves out what depends on the schedule.", b.Metric)
		case b.Site != "" && largest == nil:
			v.note("No site matches %s, which has a budget.", b.Site)
		}
	}
}

// spent returns how much of a budget is used, and by which site most. unknown says that it may be more.
func spent(
	b Budget, run *baseline.Baseline, sites []*baseline.Site,
) (used uint64, largest *baseline.Site, unknown bool) {
	if b.Metric == baseline.PeakBytes {
		return max(highestPeak(run), run.SeenPeak), nil, !run.Observed && run.Overlapping
	}
	var most uint64
	for _, s := range sites {
		if b.Site != "" && !matches(b.Site, s) {
			continue
		}
		unknown = unknown || !run.Observed && s.Scheduled && b.Metric != baseline.Kernels
		own := amount(b.Metric, s)
		used += own
		if largest == nil || own > most {
			largest, most = s, own
		}
	}
	return used, largest, unknown
}

// amount is all that a site did, as far as that is known.
func amount(metric baseline.Metric, s *baseline.Site) (n uint64) {
	for _, m := range expand(metric) {
		n += max(s.Work[m], s.Seen[m])
	}
	return n
}

// overBudget has a line only for the budget of a site: no one line is at fault for the whole run's.
func overBudget(b Budget, used uint64, largest *baseline.Site) *Change {
	change := newChange(nil, reasonBudget)
	change.Message = "over the budget for the whole run"
	if b.Site != "" {
		change = newChange(largest, reasonBudget)
		change.Message = "over the budget for " + b.Site
	}
	if largest != nil && amount(b.Metric, largest) < used {
		change.Message += ", of which " + largest.Label() + " uses the most"
		change.Label = cmp.Or(b.Site, change.Label)
	}
	change.add(Delta{b.Metric, b.Limit, used})
	return change
}
