package profile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/analysis/waits"
	"omptel/internal/model"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// MPISite is one line's calls of an MPI function, in all processes.
type MPISite struct {
	Name string `json:"name"`
	Source
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Longest int64  `json:"longest_ns"`
	// Waiting is the part of Time before the last partner had made its call, as far as the traces show that.
	Waiting     int64 `json:"waiting_ns"`
	Estimated   bool  `json:"waiting_is_estimate,omitempty"`
	SlowerRanks []int `json:"slower_ranks"` // that most of the waiting comes down to, if a few stand out

	waited, caused map[int]int64 // by each rank
}

// GapMPI is the part of a gap that one site's calls took.
type GapMPI struct {
	Name string `json:"name"`
	Source
	Time int64 `json:"time_ns"`

	site *MPISite // nil if the filter leaves it out
}

// mpiProcess is what is kept of a process until all have been added.
type mpiProcess struct {
	*Process
	rows []*totals.MPIRow
	log  *waits.Log
}

func (r *Profile) addMPI(a *analysis.Analysis, result *model.Result, p *Process) {
	p.inJob, p.watchesMPI = result.Ranks > 1, result.Facts.Text("mpi") != ""
	for _, row := range a.MPI.Rows {
		site := r.mpi[row.Key.ID()]
		if site == nil {
			site = &MPISite{Name: row.Key.Site.Routine, Source: sourceOf(row.Key.Site), SlowerRanks: []int{}}
			site.waited, site.caused = map[int]int64{}, map[int]int64{}
			r.mpi[row.Key.ID()] = site
			r.MPI = append(r.MPI, site)
		}
		site.Count += row.Count
		site.Time += row.Time
		site.Longest = max(site.Longest, row.Longest)
		p.inMPI += row.Time
	}
	if p.ranked && p.watchesMPI {
		log := a.Waits // a copy, so that the rest of the analysis is not kept
		log.Rank, log.Host, log.Start = p.Rank, p.Host, p.start
		r.mpiProcesses = append(r.mpiProcesses, mpiProcess{p, a.MPI.Rows, &log})
	}
}

func (r *Profile) finishMPI() {
	var logs []*waits.Log
	for _, p := range r.mpiProcesses {
		logs = append(logs, p.log)
	}
	found, estimated := waits.Find(logs)
	for _, p := range r.mpiProcesses {
		for _, row := range p.rows {
			if found[row.Key] == nil {
				continue
			}
			site := r.mpi[row.Key.ID()]
			for rank, time := range found[row.Key].ByRank(row.Time) {
				site.Waiting += time
				site.Estimated = estimated
				site.waited[p.Rank] += time
				site.caused[rank] += time
				p.waitingInMPI += time
			}
		}
	}
	r.mpiProcesses = nil
	for _, site := range r.MPI {
		site.findSlowerRanks()
	}
	slices.SortStableFunc(r.MPI, func(a, b *MPISite) int { return cmp.Compare(b.Time, a.Time) })
}

// findSlowerRanks takes off what a rank has waited itself. So it passes over the ranks that only hand a delay on to
// their neighbours, and names none if they take turns.
func (s *MPISite) findSlowerRanks() {
	const most = 4
	net := func(rank int) int64 { return s.caused[rank] - s.waited[rank] }
	ranks := slices.SortedFunc(maps.Keys(s.caused), func(a, b int) int {
		return cmp.Or(cmp.Compare(net(b), net(a)), cmp.Compare(a, b))
	})
	if !s.waitsMuch() {
		return
	}
	meanWait := s.Waiting / int64(len(s.waited))
	least := max(net(ranks[0]), meanWait) / 2
	ranks = slices.DeleteFunc(ranks, func(rank int) bool { return net(rank) < max(least, s.caused[rank]/2) })
	if len(ranks) <= most {
		s.SlowerRanks = append(s.SlowerRanks, slices.Sorted(slices.Values(ranks))...)
	}
}

// waitsMuch is false for the little that any two ranks differ by.
func (s *MPISite) waitsMuch() bool { return s != nil && s.Waiting > 0 && s.Waiting >= s.Time/4 }

// Slower names the SlowerRanks, or is "".
func (s *MPISite) Slower() string { return rankList(s.SlowerRanks) }

func rankList(ranks []int) string {
	var numbers []string
	for _, rank := range ranks {
		numbers = append(numbers, strconv.Itoa(rank))
	}
	switch len(ranks) {
	case 0:
		return ""
	case 1:
		return "rank " + numbers[0]
	}
	return "ranks " + english.WordSeries(numbers, "and")
}

// Subject is the calls' line.
func (s *MPISite) Subject() Subject { return Subject{Sites: []*source.Site{s.At}} }

// InMPI is the part of a gap that was spent in MPI.
func (g *Gap) InMPI() (time int64) {
	for _, part := range g.MPI {
		time += part.Time
	}
	return time
}

// waiting is how much of that was for slower ranks, and the call that has most of it. The calls in a gap are
// taken to wait as much as their site's calls do elsewhere.
func (g *Gap) waiting() (time int64, at *MPISite) {
	var most int64
	for _, part := range g.MPI {
		if !part.site.waitsMuch() {
			continue
		}
		waited := int64(float64(part.Time) * float64(part.site.Waiting) / float64(part.site.Time))
		time += waited
		if waited > most {
			most, at = waited, part.site
		}
	}
	return time, at
}

// Cause is what most of the gap went to: "the host", "MPI", or "a slower rank".
func (g *Gap) Cause() string {
	switch waiting, _ := g.waiting(); {
	case g.InMPI() <= g.Time/2:
		return "the host"
	case waiting <= g.InMPI()/2:
		return "MPI"
	}
	return "a slower rank"
}

// mpiRemedy says which calls a gap was, and what to do about them. It is nil if they took little of it.
func (r *Profile) mpiRemedy(g *Gap) prose.Text {
	const mostCalls, leastShare = 3, 20
	if g.InMPI() == 0 || g.InMPI() < g.Time/leastShare {
		return nil
	}
	var parts []prose.Text
	rest := g.InMPI()
	for i, part := range Top(g.MPI, mostCalls) {
		if i == 0 || part.Time >= g.Time/leastShare {
			parts = append(parts, prose.Of(text.Percent(part.Time, g.Time)+" was "+part.Name+" at ", prose.At(part.At)))
			rest -= part.Time
		}
	}
	if rest >= g.Time/leastShare && rest > 0 {
		parts = append(parts, prose.Of(text.Percent(rest, g.Time)+" other calls of MPI"))
	}
	said := prose.Of("Of that time, ", prose.Join(parts, ", "), ". ")
	waiting, at := g.waiting()
	if at != nil {
		share := "About " + text.Percent(waiting, g.InMPI()) + " of the time in MPI was a wait for "
		if len(at.SlowerRanks) == 0 {
			said = prose.Of(said, share+"slower ranks, which are not always the same. Even out each step's work. ")
		} else {
			said = prose.Of(said, share+at.Slower()+", which came later. Even out the work; --rank "+
				strconv.Itoa(at.SlowerRanks[0])+" shows where that rank's time goes. ")
		}
	}
	switch {
	case waiting > g.InMPI()/2:
		return prose.Of(said, "Faster communication would not shorten that wait.")
	case len(r.rankNumbers) < 2 && r.Processes[0].inJob:
		return prose.Of(said, "A report of all ranks says whether that was a wait for a slower one. "+
			"If not, move less data, or run nowait regions beside the calls.")
	}
	return prose.Of(said, "To shorten the calls, move less data or less often, or run nowait regions beside them.")
}

// mayHideMPI reports whether the run is a job of several ranks whose calls of MPI are not in the trace.
func (r *Profile) mayHideMPI() bool {
	return r.anyProcess(func(p *Process) bool { return !p.watchesMPI && (p.inJob || p.ranked && len(r.rankNumbers) > 1) })
}

// MPINote says why a table of MPI's calls is empty, or is "".
func (r *Profile) MPINote() string {
	switch {
	case len(r.MPI) > 0:
		return ""
	case !r.anyProcess(func(p *Process) bool { return p.watchesMPI }):
		return "This trace has no calls of MPI; omptel run --mpi records them."
	case r.narrowed:
		return "No call of MPI is selected."
	}
	return "--mpi saw no call of MPI. It cannot see those of an MPI that is linked statically."
}

// GapNote is for a table of gaps: what else than the host's code they may be.
func (r *Profile) GapNote() string {
	if r.mayHideMPI() {
		return "In a job of several ranks a gap may be MPI; omptel run --mpi tells."
	}
	return ""
}
