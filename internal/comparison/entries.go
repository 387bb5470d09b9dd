package comparison

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/totals"
	"omptel/internal/gate/baseline"
	"omptel/internal/match"
	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/source"
)

const bySite = "site"

// sitePairs gives both sites of a pair one number, in every repetition.
type sitePairs struct {
	numbers map[*profile.Profile]*siteNumbers
	guessed map[int]bool
}

// siteNumbers are those of one side. The other side may have another site at the same line.
type siteNumbers struct {
	byKey   map[model.KeyID]int
	byPlace map[source.Frame]int // of one of the sites there
}

func pairSites(before, after Run, root string) *sitePairs {
	type site struct {
		match.Site
		key *model.Key
	}
	p := &sitePairs{numbers: map[*profile.Profile]*siteNumbers{}, guessed: map[int]bool{}}
	describe := func(run Run) (sites []*site, numbers *siteNumbers) {
		numbers = &siteNumbers{map[model.KeyID]int{}, map[source.Frame]int{}}
		var rows []*totals.Row
		seen := map[model.KeyID]bool{}
		for _, r := range run.Repetitions {
			p.numbers[r] = numbers
			for _, s := range r.Sites {
				if id := s.Row.Key.ID(); !seen[id] {
					seen[id] = true
					rows = append(rows, &s.Row)
				}
			}
		}
		for i, described := range baseline.ForMatching(rows, root) {
			sites = append(sites, &site{described, rows[i].Key})
		}
		slices.SortFunc(sites, func(a, b *site) int {
			return cmp.Or(a.Own.Compare(b.Own), a.Blamed().Compare(b.Blamed()), cmp.Compare(a.Kind, b.Kind),
				cmp.Compare(a.key.Site.Offset, b.key.Site.Offset))
		})
		return sites, numbers
	}
	earlier, earlierNumbers := describe(before)
	later, laterNumbers := describe(after)
	for i, pair := range match.Pairs(earlier, later, func(s *site) match.Site { return s.Site }) {
		number := i + 1
		p.guessed[number] = pair.Guessed
		for numbers, s := range map[*siteNumbers]*site{earlierNumbers: pair.Base, laterNumbers: pair.Next} {
			if s != nil {
				numbers.byKey[s.key.ID()] = number
				numbers.byPlace[s.key.Site.Identity()] = number
			}
		}
	}
	return p
}

// place is the same on both sides for a place that has a pair of sites, and otherwise for one in the same function.
func (p *sitePairs) place(r *profile.Profile, at *source.Site) any {
	if at == nil {
		return nil
	}
	if number := p.numbers[r].byPlace[at.Identity()]; number != 0 {
		return number
	}
	return at.Function
}

func (p *sitePairs) markGuessed(sites []*Row) {
	for _, row := range sites {
		row.Guessed = p.guessed[row.key.(int)]
	}
}

func figuresOf(row *totals.Row) Figures {
	return Figures{Count: row.Own.Count, Time: row.Time(), LowerBound: row.IsLowerBound(), Tallies: row.Work}
}

func (p *sitePairs) siteEntries(r *profile.Profile) (entries []entry) {
	for _, s := range r.Sites {
		number := p.numbers[r].byKey[s.Row.Key.ID()]
		entries = append(entries, entry{number, s.At.Label(), s.Kind, s.Source, figuresOf(&s.Row)})
	}
	return entries
}

// grouping is nil for sites.
func (p *sitePairs) grouping(by string, c *Comparison) lister {
	return map[string]lister{
		"caller": p.callerEntries, "range": rangeEntries, "variable": variableEntries,
		"array": arrayEntries(c.Before.run.Repetitions[0]), "gap": p.gapEntries, "mpi": mpiEntries,
	}[by]
}

// callerEntries go by the callers' functions, since their lines move.
func (p *sitePairs) callerEntries(r *profile.Profile) (entries []entry) {
	type path struct {
		site    int
		callers string
	}
	for _, c := range r.Callers {
		var callers string
		for _, frame := range c.Stack[min(1, len(c.Stack)):] {
			callers += " < " + frame.At.Name()
		}
		key := path{p.numbers[r].byKey[c.Row.Key.ID()], callers}
		entries = append(entries, entry{key, c.At.Label() + callers, c.Kind, c.Source, figuresOf(&c.Row)})
	}
	return entries
}

func (p *sitePairs) gapEntries(r *profile.Profile) (entries []entry) {
	for _, g := range r.Gaps {
		entries = append(entries, entry{
			key:  [2]any{p.place(r, g.After.At), p.place(r, g.Before.At)},
			name: g.After.At.Brief() + " to " + g.Before.At.Brief(), source: g.After,
			Figures: Figures{Count: g.Count, Time: g.Time, UpperBound: g.UpperBound},
		})
	}
	return entries
}

// mpiEntries go by the two functions, since lines move. Several such calls are told apart by their order in the file.
func mpiEntries(r *profile.Profile) (entries []entry) {
	type call struct {
		name, function string
		number         int
	}
	seen := map[call]int{}
	byLine := func(a, b *profile.MPISite) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.At.Offset, b.At.Offset))
	}
	for _, s := range slices.SortedFunc(slices.Values(r.MPI), byLine) {
		first := call{name: s.Name, function: s.Function}
		figures := Figures{Count: s.Count, Time: s.Time}
		entries = append(entries, entry{call{s.Name, s.Function, seen[first]}, s.At.Label(), s.Name, s.Source, figures})
		seen[first]++
	}
	return entries
}

func rangeEntries(r *profile.Profile) (entries []entry) {
	for _, e := range r.Ranges {
		figures := Figures{Count: e.Count, Time: e.Time, LowerBound: e.Unfinished, Tallies: e.Tallies}
		entries = append(entries, entry{key: e.Path, name: cmp.Or(e.Path, "(no name)"), Figures: figures})
	}
	return entries
}

// ofOperations has the number and the time of some of the work's operations.
func ofOperations(those totals.Tally, work totals.Work) Figures {
	if those.Time == 0 && those.LaunchOnly > 0 {
		return Figures{Count: those.Count, Time: those.LaunchTime, IsLaunch: true, Tallies: work}
	}
	return Figures{Count: those.Count, Time: those.Time, LowerBound: those.LaunchOnly > 0, Tallies: work}
}

func ofCopies(work totals.Work) Figures { return ofOperations(work.Copies(), work) }

// variableEntries go by the name without its section, since tuning maps a variable elsewhere, and often otherwise.
func variableEntries(r *profile.Profile) (entries []entry) {
	for _, v := range r.Variables {
		name := withoutSection(v.Label())
		entries = append(entries, entry{key: name, name: name, source: v.Source, Figures: ofCopies(v.Tallies)})
	}
	return entries
}

func withoutSection(name string) string {
	start := strings.LastIndexByte(name, '[')
	if start > 0 && strings.HasSuffix(name, "]") && strings.Contains(name[start:], ":") {
		return name[:start]
	}
	return name
}

// arrayEntries give an array the key of the earlier run's that has the same names, or else the most of them.
func arrayEntries(earlier *profile.Profile) lister {
	holders := map[string][]*profile.Array{}
	for _, a := range earlier.Arrays {
		for _, name := range a.Names {
			holders[withoutSection(name)] = append(holders[withoutSection(name)], a)
		}
	}
	return func(r *profile.Profile) (entries []entry) {
		for _, a := range r.Arrays {
			key, most, shared := a.Label(), 0, map[*profile.Array]int{}
			for _, name := range a.Names {
				for _, other := range holders[withoutSection(name)] {
					shared[other]++
					if shared[other] > most || other.Label() == a.Label() && shared[other] == most {
						key, most = other.Label(), shared[other]
					}
				}
			}
			figures := ofCopies(totals.Work{H2D: a.H2D.Tally, D2H: a.D2H.Tally})
			entries = append(entries, entry{key: key, name: a.Label(), source: a.AllocatedAt, Figures: figures})
		}
		return entries
	}
}

func wholeEntries(r *profile.Profile) []entry {
	whole := entry{key: 0, name: "wall time", Figures: Figures{Count: uint64(len(r.Processes)), Tallies: r.Tallies}}
	for _, p := range r.Processes {
		whole.Time = max(whole.Time, p.Duration)
	}
	regions := ofOperations(r.Tallies.Regions, totals.Work{Regions: r.Tallies.Regions})
	regions.LowerBound = r.Tallies.EndedAtEnqueue > 0
	kernels := ofOperations(r.Tallies.Kernels, totals.Work{Kernels: r.Tallies.Kernels})
	return []entry{
		whole, {key: 1, name: "time in regions", Figures: regions}, {key: 2, name: "kernel time", Figures: kernels},
	}
}

func rankEntries(r *profile.Profile) (entries []entry) {
	byNumber := func(a, b *profile.Rank) int { return cmp.Compare(a.Rank, b.Rank) }
	for _, rank := range slices.SortedFunc(slices.Values(r.Ranks), byNumber) {
		figures := Figures{Count: rank.Regions, Time: rank.InRegions, Tallies: rank.Tallies}
		figures.LowerBound = rank.EndedAtEnqueue > 0
		entries = append(entries, entry{key: rank.Rank, name: fmt.Sprint("rank ", rank.Rank), Figures: figures})
	}
	return entries
}
