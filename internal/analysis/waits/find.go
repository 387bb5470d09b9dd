package waits

import (
	"cmp"
	"slices"
	"sort"

	"omptel/internal/model"
)

// Waiting divides up some time in MPI. The zero value is none.
type Waiting struct {
	Judged int64         // the time in the calls whose partners are known
	ByRank map[int]int64 // the parts of that which were waits, by the rank that each comes down to
}

// AddScaled adds another's times, multiplied by part over whole.
func (w *Waiting) AddScaled(other Waiting, part, whole int64) {
	if whole <= 0 {
		return
	}
	w.Judged += scale(other.Judged, part, whole)
	for rank, time := range other.ByRank {
		w.add(rank, scale(time, part, whole))
	}
}

func scale(time, part, whole int64) int64 {
	return int64(float64(time) * (float64(part) / float64(whole)))
}

func (w *Waiting) add(rank int, time int64) {
	if w.ByRank == nil {
		w.ByRank = map[int]int64{}
	}
	w.ByRank[rank] += time
}

// Total is the time of all the waits.
func (w *Waiting) Total() (total int64) {
	for _, time := range w.ByRank {
		total += time
	}
	return total
}

// Calls is what is known of one caller's calls: of all the longest ones, and of a sample of the others.
type Calls struct{ longest, sample stratum }

type stratum struct {
	Waiting
	time int64
}

// Of returns the waiting, given the time in all the calls. A nil Calls has none.
func (c *Calls) Of(total int64) (w Waiting) {
	if c != nil {
		w.AddScaled(c.longest.Waiting, 1, 1)
		w.AddScaled(c.sample.Waiting, max(0, total-c.longest.time), c.sample.time)
	}
	return w
}

// exchange is one message, or one collective.
type exchange struct {
	channel
	number uint32
}

// arrival is a rank's call in an exchange, by the job's common clock.
type arrival struct {
	start, end int64
	log        *Log
}

type job struct {
	arrivals map[exchange][]arrival // by their start
	// origins has each process's start by one clock. A host whose clock could not be compared has its own.
	origins map[*Log]int64
	clocks  map[*Log]string
	waits   map[*Log][]call // those that have waited, by their start
	sampling
}

// Find returns what the logs' callers have waited. estimated says that some of that comes from a sample.
func Find(logs []*Log) (callers map[*model.MPICaller]*Calls, estimated bool) {
	j := job{arrivals: map[exchange][]arrival{}, waits: map[*Log][]call{}}
	j.origins, j.clocks = commonClock(logs)
	for _, l := range logs {
		l.keepBegun()
		j.level, j.heavy = max(j.level, l.level), max(j.heavy, l.heavy)
		for i := range l.entries {
			if e := &l.entries[i]; e.use&(model.MPICompletes|model.MPIPeeks) == 0 {
				at := l.exchangeOf(e)
				j.arrivals[at] = append(j.arrivals[at], arrival{j.origins[l] + e.start, j.origins[l] + e.end, l})
			}
		}
	}
	for _, list := range j.arrivals {
		slices.SortFunc(list, func(a, b arrival) int {
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.log.Rank, b.log.Rank))
		})
	}
	calls := map[*Log][]call{}
	for _, l := range logs {
		calls[l] = j.callsOf(l)
		j.waits[l] = slices.DeleteFunc(slices.Clone(calls[l]), func(c call) bool { return c.last == nil })
		slices.SortStableFunc(j.waits[l], earlierFirst)
	}
	callers = map[*model.MPICaller]*Calls{}
	for _, l := range logs {
		for _, c := range calls[l] {
			j.judge(c, l, callers)
		}
	}
	return callers, j.level > 0
}

func earlierFirst(a, b call) int { return cmp.Compare(a.start, b.start) }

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
	until    int64 // when that one came, in the process's own time
	last     *Log  // nil if none did
	isJudged bool  // a partner of it is known
}

func (j *job) callsOf(l *Log) (calls []call) {
	var completing []call
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.use&model.MPICompletes != 0:
			completing = append(completing, call{entry: e})
		case e.use&model.MPIBlocks != 0:
			// A call may have several entries.
			if n := len(calls); n == 0 || calls[n-1].start != e.start || calls[n-1].caller != e.caller {
				calls = append(calls, call{entry: e})
			}
			j.notePartner(&calls[len(calls)-1], l, e)
		}
	}
	slices.SortStableFunc(completing, earlierFirst)
	byRequest := map[int64]*call{}
	for i := range completing {
		byRequest[completing[i].awaits] = &completing[i]
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.use&(model.MPIBlocks|model.MPICompletes) != 0 {
			continue
		} else if own := byRequest[e.start]; own != nil {
			j.notePartner(own, l, e)
		} else if e.from != self { // a send that was over at once would blame its receiver by chance
			j.noteInWaitForMany(completing, l, e)
		}
	}
	return append(calls, completing...)
}

// noteInWaitForMany is for a call that does not block, and whose request no call has named. Its
// wait is in the completing call that was under way when its partner came, or else in the next.
func (j *job) noteInWaitForMany(completing []call, l *Log, e *entry) {
	const mostOverlapping = 4 // as the polls of one loop do
	list := j.arrivals[l.exchangeOf(e)]
	came := list[len(list)-1].start - j.origins[l]
	next := sort.Search(len(completing), func(i int) bool { return completing[i].start >= came })
	isFound := false
	for i := max(0, next-mostOverlapping); i <= min(next, len(completing)-1); i++ {
		c := &completing[i]
		if c.awaits == anyRequest && c.start >= e.start && c.end >= came && (i < next || !isFound) {
			j.notePartner(c, l, e)
			isFound = true
		}
	}
}

// notePartner looks for the last partner in an entry's exchange that came before a call ended.
func (j *job) notePartner(c *call, l *Log, e *entry) {
	list, origin := j.arrivals[l.exchangeOf(e)], j.origins[l]
	list = list[:sort.Search(len(list), func(i int) bool { return list[i].start-origin > c.end })]
	if len(list) == 0 || len(list) == 1 && list[0].log == l {
		return
	}
	last := list[len(list)-1]
	// No rank leaves a barrier before another has come. If one seems to, the counts are off.
	isMismatched := e.use&model.MPISynchronizes != 0 && list[0].end < last.start-clockError
	if isMismatched || j.clocks[last.log] != j.clocks[l] || j.clocks[list[0].log] != j.clocks[l] {
		return
	}
	c.isJudged = true
	if came := last.start - origin; came > max(c.start, c.until) && last.log != l {
		c.until, c.last = came, last.log
	}
}

// clockError is how far two processes' times may be off, in nanoseconds.
const clockError = 100_000

func (j *job) judge(c call, l *Log, callers map[*model.MPICaller]*Calls) {
	if c.caller == nil || c.time < j.heavy && c.tier < j.level {
		return
	}
	if callers[c.caller] == nil {
		callers[c.caller] = new(Calls)
	}
	sum := &callers[c.caller].sample
	if c.time >= j.heavy {
		sum = &callers[c.caller].longest
	}
	sum.time += c.time
	if c.isJudged {
		sum.Judged += c.time
	}
	if c.last == nil {
		return
	}
	// Polls take only a part of the time from the first to the last.
	blame := func(rank int, time int64) { sum.add(rank, scale(time, c.time, c.end-c.start)) }
	j.traceBack(c.last, j.origins[l]+c.start, j.origins[l]+c.until, 0, blame)
}

// traceBack blames a time in which a log was awaited on its rank, except where that was waiting itself.
func (j *job) traceBack(l *Log, from, to int64, depth int, blame func(rank int, time int64)) {
	const deepest = 64
	waits, origin := j.waits[l], j.origins[l]
	first := sort.Search(len(waits), func(i int) bool { return origin+waits[i].start > from })
	own := to - from
	for _, w := range waits[max(0, first-1):] {
		start, end := max(from, origin+w.start), min(to, origin+w.until)
		if start >= to || depth == deepest {
			break
		}
		if end > start && 2*w.time >= w.end-w.start { // else it worked between its polls
			j.traceBack(w.last, start, end, depth+1, blame)
			own -= end - start
			from = end
		}
	}
	if own > 0 {
		blame(l.Rank, own)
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
