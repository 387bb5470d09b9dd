package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/text"
)

// Share is a part of the run's time: that of a site, of a gap, or before or after all offloading.
type Share struct {
	Subject
	What                   string // the site's kind, or GapKind, "start-up" or "exit"
	Cause                  string // of a gap
	Time                   int64
	LowerBound, UpperBound bool
	// Percent is of the run. It is "" where regions overlap, so that the parts are more than the whole.
	Percent string
}

// Shares returns the largest parts of the run's time, and sentences on the smaller ones and on how they add up.
func (r *Profile) Shares(most int) (largest []Share, remark string) {
	var sentences []string
	if len(r.Processes) == 1 && r.Totals.RegionTime > r.Processes[0].InRegions {
		sentences = append(sentences, "Regions overlap, so their times are summed and can exceed the run's.")
	}
	if len(r.Processes) > 1 {
		sentences = append(sentences, fmt.Sprintf("Summed over %d processes.", len(r.Processes)))
	}
	all := r.allShares()
	largest = Top(all, most)
	if smaller := all[len(largest):]; len(smaller) > 0 {
		time := text.Duration(sumOf(smaller))
		sentences = append(sentences, fmt.Sprintf("And %s in %s.", time, text.Plural(len(smaller), "smaller part")))
	}
	return largest, strings.Join(sentences, " ")
}

func (r *Profile) allShares() (shares []Share) {
	if r.MatchesNothing() {
		return nil
	}
	for _, s := range r.Sites {
		shares = append(shares, Share{Subject: s.Subject(), What: s.Kind, Time: s.Time, LowerBound: s.LowerBound})
	}
	for _, g := range r.Gaps {
		shares = append(shares, Share{
			Subject: g.Subject(), What: GapKind, Cause: g.Cause(), Time: g.Time, UpperBound: g.UpperBound,
		})
	}
	startUp, exit := r.Edges()
	shares = append(shares, Share{What: "start-up", Time: startUp}, Share{What: "exit", Time: exit})
	shares = slices.DeleteFunc(shares, func(s Share) bool { return s.Time == 0 })
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Time, a.Time) })
	run := r.RunTime()
	if sumOf(shares) > run+run/100 {
		return shares
	}
	for i, s := range shares {
		shares[i].Percent = text.Percent(s.Time, run)
		if shares[i].Percent == "0%" {
			shares[i].Percent = "<1%"
		}
	}
	return shares
}

func sumOf(shares []Share) (sum int64) {
	for _, s := range shares {
		sum += s.Time
	}
	return sum
}
