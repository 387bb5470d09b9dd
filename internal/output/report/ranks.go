package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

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
	Work

	start, end int64
	work       totals.Work
}

// rankRanks puts the slowest first. Ranks that wait for each other all last
// equally long, so that is the one with the most time in regions.
func (r *Report) rankRanks() {
	byNumber := map[int]*Rank{}
	for _, p := range r.Processes {
		if !p.ranked {
			continue
		}
		rank := byNumber[p.Rank]
		if rank == nil {
			rank = &Rank{Rank: p.Rank, Host: p.Host, start: p.start, end: p.start}
			byNumber[p.Rank], r.Ranks = rank, append(r.Ranks, rank)
		}
		rank.start, rank.end, rank.InRegions = min(rank.start, p.start), max(rank.end, p.start+p.Duration), rank.InRegions+p.InRegions
		rank.work.Add(&p.work)
		rank.Duration, rank.Work = rank.end-rank.start, workOf(&rank.work)
	}
	for _, d := range r.Devices {
		if d.process.ranked {
			byNumber[d.Rank].PeakBytes = max(byNumber[d.Rank].PeakBytes, d.PeakBytes)
		}
	}
	slices.SortFunc(r.Ranks, func(a, b *Rank) int {
		return cmp.Or(cmp.Compare(b.InRegions, a.InRegions), cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.Rank, b.Rank))
	})
}

// comparesRanks reports whether the ranks' times are of the same part of the same job.
func (r *Report) comparesRanks() bool {
	return !r.mixed && !slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.DroppedTime > 0 })
}

// SlowestRank is a sentence that names it, or "" unless several ranks have offloaded in one job.
func (r *Report) SlowestRank() string {
	if len(r.Ranks) < 2 || !r.comparesRanks() || r.Check != nil || r.Ranks[0].InRegions == 0 {
		return ""
	}
	var inRegions, duration float64
	for _, rank := range r.Ranks {
		inRegions, duration = inRegions+float64(rank.InRegions), duration+float64(rank.Duration)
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

// RankTable has the slowest ranks, or with 0 all. It is empty unless there are several.
func (r *Report) RankTable(top int) (t *text.Table, more string) {
	t = &text.Table{Columns: slices.Concat([]text.Column{
		{Title: "rank"}, {Title: "host", Optional: 4}, {Title: "wall time", Right: true}, {Title: "in regions", Right: true},
	}, workColumns, []text.Column{{Title: "peak memory", Right: true, Optional: 1}})}
	if len(r.Ranks) < 2 {
		return t, ""
	}
	severalHosts := slices.ContainsFunc(r.Ranks, func(rank *Rank) bool { return rank.Host != r.Ranks[0].Host })
	for _, rank := range firstRows(r.Ranks, top) {
		host := ""
		if severalHosts {
			host = text.Shorten(rank.Host, 24)
		}
		cells := []string{strconv.Itoa(rank.Rank), host, timeCell(rank.Duration), boundCell(rank.InRegions, rank.EndedAtEnqueue > 0)}
		t.Rows = append(t.Rows, slices.Concat(cells, workCells(&rank.work), []string{bytesCell(rank.PeakBytes)}))
	}
	return t, moreRows(len(r.Ranks), top, "faster rank")
}
