package profile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"omptel/internal/analysis"
	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/analysis/waits"
	"omptel/internal/model"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// leastMPIShare is the part of a gap, one in so many, from which a call is named.
const leastMPIShare = 20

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

	blame blame
}

// GapMPI is the part of a gap that one site's calls took.
type GapMPI struct {
	Name string `json:"name"`
	Source
	Time int64 `json:"time_ns"`
}

// blame is the waiting in some calls of all ranks.
type blame struct {
	waits.Waiting
	waited map[int]int64 // by each rank itself
}

// add takes a part of the time in which a rank's caller has waited so.
func (b *blame) add(rank int, w waits.Waiting, part, whole int64) {
	if b.waited == nil {
		b.waited = map[int]int64{}
	}
	var own waits.Waiting
	own.AddScaled(w, part, whole)
	b.AddScaled(own, 1, 1)
	b.waited[rank] += own.Total()
}

// mpiProcess is what is kept of a process until all have been added.
type mpiProcess struct {
	*Process
	rows   []*totals.MPIRow
	log    *waits.Log
	inGaps map[*Gap][]ledger.MPITime
}

func (r *Profile) addMPI(a *analysis.Analysis, result *model.Result, p *Process) {
	p.inJob, p.watchesMPI = result.Ranks > 1, result.Facts.Text("mpi") != ""
	for _, row := range a.MPI.Rows {
		key := row.Caller.Key
		site := r.mpi[key.ID()]
		if site == nil {
			site = &MPISite{Name: key.Site.Routine, Source: sourceOf(key.Site)}
			r.mpi[key.ID()] = site
			r.MPI = append(r.MPI, site)
		}
		site.Count += row.Count
		site.Time += row.Time
		site.Longest = max(site.Longest, row.Longest)
		p.inMPI += row.Time
	}
	if !p.ranked || !p.watchesMPI {
		return
	}
	log := a.Waits // a copy, so that the rest of the analysis is not kept
	log.Rank, log.Host, log.Start = p.Rank, p.Host, p.start
	kept := mpiProcess{p, a.MPI.Rows, &log, map[*Gap][]ledger.MPITime{}}
	for _, found := range a.Gaps.All {
		if len(found.MPI) > 0 {
			gap := r.gaps[keyOfGap(found)]
			kept.inGaps[gap] = append(kept.inGaps[gap], found.MPI...)
		}
	}
	r.mpiProcesses = append(r.mpiProcesses, kept)
}

func (r *Profile) finishMPI() {
	var logs []*waits.Log
	for _, p := range r.mpiProcesses {
		logs = append(logs, p.log)
	}
	found, estimated := waits.Find(logs)
	for _, p := range r.mpiProcesses {
		totalOf := map[*model.MPICaller]int64{}
		for _, row := range p.rows {
			w := found[row.Caller].Of(row.Time)
			r.mpi[row.Caller.Key.ID()].blame.add(p.Rank, w, 1, 1)
			p.waitingInMPI += w.Total()
			totalOf[row.Caller] = row.Time
		}
		// The calls in a gap are taken to wait as much as all those of their stack.
		for gap, parts := range p.inGaps {
			for _, part := range parts {
				total := totalOf[part.Caller]
				gap.blame.add(p.Rank, found[part.Caller].Of(total), part.Time, total)
			}
		}
	}
	r.mpiProcesses = nil
	for _, site := range r.MPI {
		site.Waiting, site.SlowerRanks = site.blame.Total(), site.blame.slowerRanks(site.Time)
		site.Estimated = estimated && site.Waiting > 0
	}
	slices.SortStableFunc(r.MPI, func(a, b *MPISite) int { return cmp.Compare(b.Time, a.Time) })
}

// slowerRanks takes off what a rank has waited itself, and so names none if they take turns.
func (b *blame) slowerRanks(inMPI int64) []int {
	const most = 4
	if !b.matters(inMPI) {
		return []int{}
	}
	net := func(rank int) int64 { return b.ByRank[rank] - b.waited[rank] }
	ranks := slices.Sorted(maps.Keys(b.ByRank))
	slowest := slices.MaxFunc(ranks, func(x, y int) int { return cmp.Compare(net(x), net(y)) })
	least := max(net(slowest), b.Total()/int64(len(b.waited))) / 2
	ranks = slices.DeleteFunc(ranks, func(rank int) bool { return net(rank) < max(least, b.ByRank[rank]/2) })
	if len(ranks) > most {
		return []int{}
	}
	return ranks
}

// matters is false for the little that any two ranks differ by.
func (b *blame) matters(inMPI int64) bool { return b.Total() > 0 && b.Total() >= inMPI/4 }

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

// Cause is what the gap comes down to: "the host", "MPI", or "a slower rank". The slower rank's own work lies in
// the gap too, so the wait for it need not be most of that.
func (g *Gap) Cause() string {
	switch {
	case g.blame.Total() > g.Time/3:
		return "a slower rank"
	case g.InMPI() > g.Time/2:
		return "MPI"
	}
	return "the host"
}

// mpiRemedy says which calls a gap was, and what to do about them. It is nil if they took little of it.
func (r *Profile) mpiRemedy(g *Gap) prose.Text {
	const mostCalls = 3
	if g.InMPI() == 0 || g.InMPI() < g.Time/leastMPIShare {
		return nil
	}
	var parts []prose.Text
	rest := g.InMPI()
	for i, part := range Top(g.MPI, mostCalls) {
		if i == 0 || part.Time >= g.Time/leastMPIShare {
			parts = append(parts, prose.Of(text.Percent(part.Time, g.Time)+" was "+part.Name+" at ", prose.At(part.At)))
			rest -= part.Time
		}
	}
	if rest >= g.Time/leastMPIShare && rest > 0 {
		parts = append(parts, prose.Of(text.Percent(rest, g.Time)+" other calls of MPI"))
	}
	return prose.Of("Of that time, ", prose.Join(parts, ", "), ". "+r.waitingRemedy(g))
}

func (r *Profile) waitingRemedy(g *Gap) (words string) {
	const cure = "move less data or less often, or run nowait regions beside the calls."
	waiting, inMPI := g.blame.Total(), g.InMPI()
	if g.blame.matters(inMPI) {
		words = "About " + text.Percent(waiting, inMPI) + " of the time in MPI was a wait for "
		if slower := g.blame.slowerRanks(inMPI); len(slower) == 0 {
			words += "slower ranks, of which none stands out. Even out each step's work. "
		} else {
			words += rankList(slower) + ", which came later. Even out the work; --rank " + strconv.Itoa(slower[0]) +
				" shows where that rank's time goes. "
		}
	}
	communicating, unknown := g.blame.Judged-waiting, inMPI-g.blame.Judged
	switch {
	case words != "" && waiting >= communicating:
		return words + "Faster communication would not shorten that wait."
	case communicating >= unknown:
		return words + "To shorten the communication, " + cure
	case len(r.rankNumbers) < 2 && r.Processes[0].inJob:
		return "A report of all ranks may show that this was a wait for a slower one. If it was not, " + cure
	}
	return words + "The traces do not show whether this was a wait for a slower rank. If it was not, " + cure
}

// HasMPI reports whether the run was recorded with --mpi.
func (r *Profile) HasMPI() bool { return r.anyProcess(func(p *Process) bool { return p.watchesMPI }) }

// mayHideMPI reports whether the run is a job of several ranks whose calls of MPI are not in the trace.
func (r *Profile) mayHideMPI() bool {
	return r.anyProcess(func(p *Process) bool { return !p.watchesMPI && (p.inJob || p.ranked && len(r.rankNumbers) > 1) })
}

// MPINote says why a table of MPI's calls is empty, or is "".
func (r *Profile) MPINote() string {
	switch {
	case len(r.MPI) > 0:
		return ""
	case !r.HasMPI():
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
