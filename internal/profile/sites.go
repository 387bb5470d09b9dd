package profile

import (
	"cmp"
	"math"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Source is a place in the program.
type Source struct {
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Function string        `json:"function"`
	Address  string        `json:"address,omitempty"` // where the line is unknown
	Lambda   *source.Frame `json:"lambda,omitempty"`  // that is the body of the site's kernel

	At *source.Site `json:"-"` // all that is known of it; nil in a finding about the whole run
}

func sourceOf(site *source.Site) Source {
	s := Source{File: site.File, Line: site.Line, Function: site.Function, Lambda: site.Lambda, At: site}
	if s.Line == 0 {
		s.Address = site.Address()
	}
	return s
}

// Site is one pragma or call of a memory routine, in all processes.
type Site struct {
	Source
	Kind    string `json:"kind"`
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Slowest int64  `json:"slowest_ns"`
	Nowait  bool   `json:"nowait"`
	// LowerBound says that Time leaves out work which outlasted what the runtime reported.
	LowerBound bool `json:"time_is_lower_bound,omitempty"`
	Work
	Imbalance *Imbalance `json:"imbalance,omitempty"`

	Row    totals.Row `json:"-"` // what the figures are made from
	byRank map[int]int64
}

// Imbalance compares a site's time on the slowest rank with the mean of all ranks.
type Imbalance struct {
	Ratio       float64 `json:"max_over_mean"`
	SlowestRank int     `json:"slowest_rank"`
	Min         int64   `json:"min_ns"`
	Mean        int64   `json:"mean_ns"`
	Max         int64   `json:"max_ns"`
}

func (r *Profile) addSites(a *analysis.Analysis, result *model.Result, p *Process) {
	for _, row := range a.Totals.Rows {
		site := r.sites[row.Key.ID()]
		if site == nil {
			site = &Site{
				Source: sourceOf(row.Key.Site), Kind: row.Key.Kind.String(), Row: totals.Row{Key: row.Key}, byRank: map[int]int64{},
			}
			r.sites[row.Key.ID()] = site
			r.Sites = append(r.Sites, site)
		}
		site.Row.Merge(row)
		site.byRank[result.Rank] += row.Time()
		r.Tallies.Add(&row.Work)
		p.tallies.Add(&row.Work)
	}
}

func (r *Profile) finishSites() {
	comparesRanks := len(r.rankNumbers) > 1 && r.comparesRanks()
	for _, site := range r.Sites {
		row := &site.Row
		site.Count, site.Nowait = row.Own.Count, row.Nowait
		site.Time, site.Slowest, site.LowerBound = row.Time(), row.Slowest, row.IsLowerBound()
		site.Work = WorkOf(&row.Work)
		if comparesRanks {
			site.Imbalance = imbalance(site.byRank, r.rankNumbers)
		}
	}
	slices.SortStableFunc(r.Sites, func(a, b *Site) int { return cmp.Compare(b.Time, a.Time) })
}

// imbalance counts a rank that never came to the site as taking no time there.
func imbalance(times map[int]int64, ranks map[int]bool) *Imbalance {
	m := Imbalance{Min: math.MaxInt64, Max: -1}
	var sum int64
	for rank := range ranks {
		t := times[rank]
		if t > m.Max || t == m.Max && rank < m.SlowestRank {
			m.Max, m.SlowestRank = t, rank
		}
		m.Min = min(m.Min, t)
		sum += t
	}
	m.Mean = sum / int64(len(ranks))
	if m.Mean == 0 {
		return nil
	}
	m.Ratio = float64(m.Max) / float64(m.Mean)
	return &m
}
