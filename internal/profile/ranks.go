package profile

import (
	"cmp"
	"fmt"
	"slices"

	"omptel/internal/analysis/totals"
	"omptel/internal/text"
)

// Rank is the total of one rank's processes.
type Rank struct {
	Rank      int    `json:"rank"`
	Host      string `json:"host"`
	Duration  int64  `json:"duration_ns"`   // from the start of its first process to the end of its last
	InRegions int64  `json:"in_regions_ns"` // summed over its processes
	PeakBytes uint64 `json:"peak_bytes"`    // the highest of its devices
	InMPI     int64  `json:"mpi_time_ns,omitempty"`
	Waiting   int64  `json:"mpi_waiting_ns,omitempty"` // for slower ranks
	Work

	Tallies    totals.Work `json:"-"`
	start, end int64
	awaited    int64 // how long other ranks have waited for it in MPI
}

// finishRanks puts the slowest first. Ranks that wait for each other all last equally long. So that is the one
// for which the others wait in MPI, if the traces show such a one, and else that with the most time in regions.
func (r *Profile) finishRanks() {
	byNumber := map[int]*Rank{}
	for _, p := range r.Processes {
		if !p.ranked {
			continue
		}
		rank := byNumber[p.Rank]
		if rank == nil {
			rank = &Rank{Rank: p.Rank, Host: p.Host, start: p.start, end: p.start}
			byNumber[p.Rank] = rank
			r.Ranks = append(r.Ranks, rank)
		}
		rank.start, rank.end = min(rank.start, p.start), max(rank.end, p.start+p.Duration)
		rank.InRegions += p.InRegions
		rank.InMPI += p.inMPI
		rank.Waiting += p.waitingInMPI
		rank.Tallies.Add(&p.tallies)
		rank.Duration, rank.Work = rank.end-rank.start, WorkOf(&rank.Tallies)
	}
	for _, d := range r.Devices {
		if d.Process.ranked {
			byNumber[d.Rank].PeakBytes = max(byNumber[d.Rank].PeakBytes, d.PeakBytes)
		}
	}
	for _, site := range r.MPI {
		for rank, time := range site.blame.ByRank {
			byNumber[rank].awaited += time
		}
	}
	slices.SortFunc(r.Ranks, func(a, b *Rank) int {
		return cmp.Or(cmp.Compare(b.holdsUp(), a.holdsUp()),
			cmp.Compare(b.InRegions, a.InRegions), cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.Rank, b.Rank))
	})
}

// holdsUp is how much longer the others wait for a rank than it does for them, or 0 if that is little.
func (k *Rank) holdsUp() int64 {
	if net := k.awaited - k.Waiting; net > max(k.Duration/20, k.awaited/3) {
		return net
	}
	return 0
}

// comparesRanks reports whether the ranks' times are of the same part of the same job.
func (r *Profile) comparesRanks() bool {
	return !r.mixed && !r.anyProcess((*Process).lacksBeginning)
}

// IsOneJob reports whether the processes are the ranks of one program, and not such as the tests of a suite.
func (r *Profile) IsOneJob() bool {
	isOther := func(p *Process) bool { return !p.ranked || p.Program != r.Processes[0].Program }
	return len(r.rankNumbers) > 1 && !r.mixed && !r.anyProcess(isOther)
}

// SlowestRank is a sentence that names it, or "" unless several ranks have offloaded in one job.
func (r *Profile) SlowestRank() string {
	if len(r.Ranks) < 2 || !r.comparesRanks() || r.Check != nil || r.Ranks[0].InRegions == 0 {
		return ""
	}
	if first := r.Ranks[0]; first.holdsUp() > 0 {
		return fmt.Sprintf("The slowest is rank %d, for which the others waited %s in MPI.",
			first.Rank, text.Duration(first.awaited))
	}
	var inRegions, duration float64
	for _, rank := range r.Ranks {
		inRegions += float64(rank.InRegions)
		duration += float64(rank.Duration)
	}
	n, slowest := float64(len(r.Ranks)), r.Ranks[0]
	sentence := fmt.Sprintf("The slowest is rank %d, with %s in target regions: %.2f times the mean.",
		slowest.Rank, text.Duration(slowest.InRegions), float64(slowest.InRegions)*n/inRegions)
	const notable = 1.1
	longest := slices.MaxFunc(r.Ranks, func(a, b *Rank) int { return cmp.Compare(a.Duration, b.Duration) })
	if longest != slowest && float64(longest.Duration) > notable*max(duration/n, float64(slowest.Duration)) {
		sentence += fmt.Sprintf(" Rank %d ran longest, for %s.", longest.Rank, text.Duration(longest.Duration))
	}
	return sentence
}

// SlowestProcess is that of the rank which SlowestRank names, or nil.
func (r *Profile) SlowestProcess() (slowest *Process) {
	if r.SlowestRank() == "" {
		return nil
	}
	for _, p := range r.Processes {
		if p.ranked && p.Rank == r.Ranks[0].Rank && (slowest == nil || p.InRegions > slowest.InRegions) {
			slowest = p
		}
	}
	return slowest
}
