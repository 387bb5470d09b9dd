package comparison

import (
	"cmp"
	"slices"

	"omptel/internal/analysis/totals"
	"omptel/internal/gate/noise"
	"omptel/internal/profile"
)

// Row is a site, or whatever else --by names, on both sides.
type Row struct {
	Name           string   `json:"name"`
	profile.Source          // where it is now, or was if it is gone
	Kind           string   `json:"kind"`
	Before         *Figures `json:"before"` // nil if it is new
	After          *Figures `json:"after"`  // nil if it is gone
	Change         int64    `json:"time_change_ns"`
	BytesChange    int64    `json:"bytes_change"`
	// P is that of a Mann-Whitney test of the times, if there are enough.
	P       *float64 `json:"p_value,omitempty"`
	IsNoise bool     `json:"within_noise"`
	Guessed bool     `json:"paired_by_work,omitempty"` // the two sites have nothing else in common

	key any
}

// Figures are one side of a row. With repetitions, its own time and those of its regions and kernels are medians.
// The rest is of the repetition with the middle time.
type Figures struct {
	Count      uint64 `json:"count"`
	Time       int64  `json:"time_ns"`
	Least      int64  `json:"min_time_ns"`
	Most       int64  `json:"max_time_ns"`
	LowerBound bool   `json:"time_is_lower_bound,omitempty"`
	UpperBound bool   `json:"time_is_upper_bound,omitempty"`
	IsLaunch   bool   `json:"time_is_launch_time,omitempty"` // of kernels or copies, whose own time is unknown
	Bytes      uint64 `json:"bytes"`                         // copied, in all directions
	profile.Work
	PerRank *PerRank `json:"per_rank,omitempty"` // only if the sides' numbers of ranks differ

	Tallies totals.Work `json:"-"`
}

// PerRank has means over all the ranks of a side.
type PerRank struct {
	Count float64 `json:"count"`
	Time  int64   `json:"time_ns"`
	Bytes uint64  `json:"bytes"`
}

// entry is a row's part in one repetition. Entries with equal keys are one row, and are added up.
type entry struct {
	key        any
	name, kind string
	source     profile.Source
	Figures
}

func (f *Figures) add(other *Figures) {
	f.Count += other.Count
	f.Time += other.Time
	f.LowerBound = f.LowerBound || other.LowerBound
	f.UpperBound = f.UpperBound || other.UpperBound
	f.IsLaunch = f.IsLaunch || other.IsLaunch
	f.Tallies.Add(&other.Tallies)
}

// lister gives the entries of one repetition.
type lister func(*profile.Profile) []entry

// rows has those of the earlier run first.
func (c *Comparison) rows(list lister) []*Row {
	rows := []*Row{}
	byKey := map[any]*Row{}
	// gather returns each row's figures in each repetition, of which it may have missed some.
	gather := func(side *Side) map[*Row][]Figures {
		all := map[*Row][]Figures{}
		for i, repetition := range side.run.Repetitions {
			for _, e := range list(repetition) {
				row := byKey[e.key]
				if row == nil {
					row = &Row{key: e.key}
					byKey[e.key] = row
					rows = append(rows, row)
				}
				if all[row] == nil {
					all[row] = make([]Figures, side.Repetitions)
					row.Name, row.Kind, row.Source = e.name, e.kind, e.source
				}
				all[row][i].add(&e.Figures)
			}
		}
		return all
	}
	before := gather(c.Before)
	after := gather(c.After)
	for _, row := range rows {
		row.Before, row.After = summary(before[row]), summary(after[row])
		was, is := row.Sides()
		row.Change, row.BytesChange = is.Time-was.Time, int64(is.Bytes)-int64(was.Bytes)
		if !row.HasComparableTimes() {
			row.Change = 0
		} else if min(len(before[row]), len(after[row])) >= noise.LeastSamples {
			test := noise.Compare(timesOf(before[row]), timesOf(after[row]))
			row.P, row.IsNoise = &test.P, test.P >= noise.Alpha
		}
	}
	return rows
}

// Sides returns Before and After, with zeros for one that is missing.
func (r *Row) Sides() (before, after *Figures) {
	return cmp.Or(r.Before, &Figures{}), cmp.Or(r.After, &Figures{})
}

// HasComparableTimes is false if only one side's is a launch time.
func (r *Row) HasComparableTimes() bool {
	return r.Before == nil || r.After == nil || r.Before.IsLaunch == r.After.IsLaunch
}

func timesOf(repetitions []Figures) (times []int64) {
	for _, f := range repetitions {
		times = append(times, f.Time)
	}
	return times
}

func summary(repetitions []Figures) *Figures {
	n := len(repetitions)
	if n == 0 {
		return nil
	}
	slices.SortStableFunc(repetitions, func(a, b Figures) int { return cmp.Compare(a.Time, b.Time) })
	f := repetitions[n/2]
	median := func(of func(*Figures) int64) int64 {
		times := make([]int64, n)
		for i := range repetitions {
			times[i] = of(&repetitions[i])
		}
		slices.Sort(times)
		return (times[(n-1)/2] + times[n/2]) / 2
	}
	f.Time = median(func(f *Figures) int64 { return f.Time })
	f.Tallies.Regions.Time = median(func(f *Figures) int64 { return f.Tallies.Regions.Time })
	f.Tallies.Kernels.Time = median(func(f *Figures) int64 { return f.Tallies.Kernels.Time })
	f.Tallies.Kernels.LaunchTime = median(func(f *Figures) int64 { return f.Tallies.Kernels.LaunchTime })
	f.Least, f.Most = repetitions[0].Time, repetitions[n-1].Time
	f.Work, f.Bytes = profile.WorkOf(&f.Tallies), f.Tallies.Copies().Bytes
	return &f
}

// RanksDiffer reports whether the two ran on different numbers of ranks.
func (c *Comparison) RanksDiffer() bool { return c.Before.Ranks != c.After.Ranks }

func (c *Comparison) addPerRank(rows []*Row) {
	for _, row := range rows {
		for side, f := range map[*Side]*Figures{c.Before: row.Before, c.After: row.After} {
			if f != nil {
				n := side.Ranks
				f.PerRank = &PerRank{float64(f.Count) / float64(n), f.Time / int64(n), f.Bytes / uint64(n)}
			}
		}
	}
}
