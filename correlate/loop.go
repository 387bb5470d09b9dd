package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/model"
)

// Folder is the fast path, for sinks that only add spans up. It stands before a
// Correlator, and looks for a loop whose turns differ in nothing but times and ids.
// Of such a loop it passes on a few turns as they are, and for all the others one
// turn whose times are their sums; model.Repeat describes its spans.
//
// It pairs and interprets nothing itself. What a turn's records mean, it learns
// from the spans that the correlator makes of them.
type Folder struct {
	c     *Correlator
	sink  model.Sink
	watch watcher
	turn  *turn // the one that is being learned or folded; else nil
	sums  *sums // nil until the turn is learned
	// repeats is what the spans of the summed turn are still to be given.
	repeats []model.Repeat
}

// NewFolder puts a folder before a correlator that has had no record yet.
func NewFolder(c *Correlator) *Folder {
	f := &Folder{c: c, sink: c.sink, watch: watcher{window: leastWindow}}
	c.sink = f.handOn
	return f
}

// AddRun is Correlator.AddRun by way of Add.
func (f *Folder) AddRun(run []journal.Record) (late []journal.Record) {
	if f.watch.resting >= len(run) {
		f.watch.resting -= len(run)
		return f.c.AddRun(run)
	}
	for i := range run {
		if f.Add(&run[i]); f.c.Closed {
			return run[i+1:]
		}
	}
	return nil
}

// Period is how many records a turn has, once two whole turns of a loop have been held back; else 0.
func (f *Folder) Period() int {
	if f.sums == nil || f.sums.turns == 0 {
		return 0
	}
	return len(f.turn.steps)
}

// AddTimes takes the times of records that are known to go on with that loop.
func (f *Folder) AddTimes(times []int64) { f.sums.absorbTimes(times) }

// Add consumes a record. The correlator may get it only at a later call, or at Flush.
func (f *Folder) Add(r *journal.Record) {
	if f.sums != nil {
		if f.sums.absorb(r) {
			return
		}
		f.Flush()
	}
	lastID := f.c.lastID
	f.c.Add(r)
	switch {
	case f.watch.resting > 0:
		f.watch.resting--
	case f.turn == nil:
		if f.watch.add(r, f.c) {
			f.turn = &turn{firstID: f.c.lastID + 1, thread: r.Thread}
		}
	default:
		f.learn(r, f.c.lastID > lastID)
	}
}

func (f *Folder) handOn(s *model.Span) {
	if len(f.repeats) > 0 {
		s.Repeat, f.repeats = &f.repeats[0], f.repeats[1:]
	} else if f.turn != nil && f.sums == nil {
		f.turn.addSpan(s)
	}
	f.sink(s)
}

// learn takes a record of the turn after those that the watcher has seen.
func (f *Folder) learn(r *journal.Record, beganSpan bool) {
	f.turn.addRecord(r, beganSpan)
	follows, whole := f.watch.follow(r, f.c)
	switch {
	case !follows, whole && !f.turn.canBeFolded():
		f.turn = nil
		f.watch.lookFurther()
	case whole:
		f.sums = newSums(f.turn)
	}
}

// Flush gives the correlator all that has been held back.
func (f *Folder) Flush() {
	s := f.sums
	if s == nil {
		return
	}
	if s.turns > 0 {
		f.repeats = s.repeats(f.c.lastID + 1)
		f.replay(s.summed(), 0)
		f.c.lastID += (s.turns - 1) * uint64(len(f.turn.spans))
		f.c.Events += (s.turns - 1) * uint64(len(f.turn.steps))
	}
	f.replay(s.kept.times, s.kept.shift)
	f.replay(s.current.times, s.current.shift)

	// A short loop may be the inner one of a longer.
	if s.turns*uint64(len(f.turn.steps)) < uint64(f.watch.window) {
		f.watch.lookFurther()
	} else {
		f.watch.restart(leastWindow)
	}
	f.turn, f.sums = nil, nil
}

// replay passes on the turn's first records, one for each of the times.
func (f *Folder) replay(times []int64, shift uint64) {
	var r journal.Record
	for i, time := range times {
		f.turn.steps[i].restore(&r, time, shift)
		f.c.Add(&r)
	}
}

// isAtRest reports whether every region and operation so far has been handed on.
func (c *Correlator) isAtRest() bool {
	return c.idle.active == 0 && len(c.timing.held)+len(c.quirks.unjudged) == 0 && c.current.loading == nil
}
