package waits

import (
	"cmp"
	"slices"
	"sort"

	"omptel/internal/model"
)

// Site is what the calls at one site of one process have waited.
type Site struct {
	// The longest calls are all judged, and of the others a sample.
	longest, sample judged
}

type judged struct {
	time    int64         // in the calls
	waiting map[int]int64 // by the rank that came last
}

// ByRank returns the time of waiting for each rank, given the time in all the site's calls.
func (s *Site) ByRank(total int64) map[int]int64 {
	times := map[int]int64{}
	for rank, time := range s.longest.waiting {
		times[rank] = time
	}
	for rank, time := range s.sample.waiting {
		times[rank] += int64(float64(time) / float64(s.sample.time) * float64(max(0, total-s.longest.time)))
	}
	return times
}

// exchange is one message, or one collective.
type exchange struct {
	channel
	number uint32
}

// arrival is a rank's call in an exchange, by the job's common clock.
type arrival struct {
	start int64
	log   *Log
}

type job struct {
	arrivals map[exchange][]arrival // by their start
	// origins has each process's start by one clock. A host whose clock could not be compared has its own.
	origins map[*Log]int64
	clocks  map[*Log]string
	sampling
}

// Find returns what each log's sites have waited. estimated says that some of that comes from a sample.
func Find(logs []*Log) (sites map[*model.Key]*Site, estimated bool) {
	j := job{arrivals: map[exchange][]arrival{}}
	j.origins, j.clocks = commonClock(logs)
	for _, l := range logs {
		l.keepBegun()
		j.level, j.heavy = max(j.level, l.level), max(j.heavy, l.heavy)
		for i := range l.entries {
			if e := &l.entries[i]; e.use&(model.MPICompletes|model.MPIPeeks) == 0 {
				at := l.exchangeOf(e)
				j.arrivals[at] = append(j.arrivals[at], arrival{j.origins[l] + e.start, l})
			}
		}
	}
	for _, list := range j.arrivals {
		slices.SortFunc(list, func(a, b arrival) int {
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.log.Rank, b.log.Rank))
		})
	}
	sites = map[*model.Key]*Site{}
	for _, l := range logs {
		for _, c := range j.callsOf(l) {
			j.judge(c, sites)
		}
	}
	return sites, j.level > 0
}

func (l *Log) exchangeOf(e *entry) exchange {
	at := exchange{e.channel, e.number}
	if at.from == self {
		at.from = int32(l.Rank)
	}
	if at.to == self {
		at.to = int32(l.Rank)
	}
	return at
}

// call is one that can wait, with the last of its partners to come while it lasted.
type call struct {
	*entry
	until int64 // when that one came, in the process's own time
	last  *Log  // nil if none did
}

func (j *job) callsOf(l *Log) (calls []call) {
	var completing []call
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.use&model.MPICompletes != 0:
			completing = append(completing, call{entry: e})
		case e.use&model.MPIBlocks != 0:
			// MPI_Sendrecv has two entries.
			if n := len(calls); n == 0 || calls[n-1].start != e.start || calls[n-1].key != e.key {
				calls = append(calls, call{entry: e})
			}
			j.notePartner(&calls[len(calls)-1], l, e)
		}
	}
	// A call that does not block has its wait in whichever completing call was under way when its partner came.
	slices.SortStableFunc(completing, func(a, b call) int { return cmp.Compare(a.start, b.start) })
	for i := range l.entries {
		e := &l.entries[i]
		list := j.arrivals[l.exchangeOf(e)]
		if e.use&(model.MPIBlocks|model.MPICompletes) != 0 || len(list) == 0 {
			continue
		}
		came := list[len(list)-1].start - j.origins[l]
		next := sort.Search(len(completing), func(i int) bool { return completing[i].start >= came })
		const mostOverlapping = 4 // as the polls of one loop do
		for i := max(0, next-mostOverlapping); i < next; i++ {
			if e.start <= completing[i].start {
				j.notePartner(&completing[i], l, e)
			}
		}
	}
	return append(calls, completing...)
}

// notePartner looks for the last partner in an entry's exchange that came during a call.
func (j *job) notePartner(c *call, l *Log, e *entry) {
	list, origin := j.arrivals[l.exchangeOf(e)], j.origins[l]
	tooLate := sort.Search(len(list), func(i int) bool { return list[i].start-origin > c.end })
	if tooLate == 0 {
		return
	}
	last := list[tooLate-1]
	if came := last.start - origin; came > max(c.start, c.until) && last.log != l && j.clocks[last.log] == j.clocks[l] {
		c.until, c.last = came, last.log
	}
}

func (j *job) judge(c call, sites map[*model.Key]*Site) {
	if c.key == nil || c.time < j.heavy && c.tier < j.level {
		return
	}
	if sites[c.key] == nil {
		sites[c.key] = &Site{judged{waiting: map[int]int64{}}, judged{waiting: map[int]int64{}}}
	}
	sum := &sites[c.key].sample
	if c.time >= j.heavy {
		sum = &sites[c.key].longest
	}
	sum.time += c.time
	if c.last != nil && c.time > 0 {
		// Polls take only a part of the time from the first to the last.
		sum.waiting[c.last.Rank] += int64(float64(c.until-c.start) * float64(c.time) / float64(c.end-c.start))
	}
}

// commonClock compares the hosts' clocks by the collectives that all ranks leave together. A host that shares
// none with the first keeps a clock of its own, under its name.
func commonClock(logs []*Log) (origins map[*Log]int64, clocks map[*Log]string) {
	ends := map[exchange]int64{} // on the first host
	each := func(onFirstHost bool, visit func(l *Log, at exchange, end int64)) {
		for _, l := range logs {
			for i := range l.entries {
				if e := &l.entries[i]; e.use&model.MPISynchronizes != 0 && (l.Host == logs[0].Host) == onFirstHost {
					visit(l, l.exchangeOf(e), l.Start+e.end)
				}
			}
		}
	}
	each(true, func(_ *Log, at exchange, end int64) { ends[at] = end })
	ahead := map[string][]int64{}
	each(false, func(l *Log, at exchange, end int64) {
		if there, ok := ends[at]; ok {
			ahead[l.Host] = append(ahead[l.Host], end-there)
		}
	})
	for _, differences := range ahead {
		slices.Sort(differences)
	}
	origins, clocks = map[*Log]int64{}, map[*Log]string{}
	for _, l := range logs {
		origins[l], clocks[l] = l.Start, l.Host
		if differences := ahead[l.Host]; len(differences) > 0 {
			origins[l], clocks[l] = l.Start-differences[len(differences)/2], logs[0].Host
		}
	}
	return origins, clocks
}
