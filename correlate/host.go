package correlate

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/journal"
)

// The host's constructs, which the journal has only with OMPTEL_HOST.

const maxHostSpans = 1 << 16

type hostKey struct {
	kind Kind
	id   uint64 // of the parallel region, or of the task that runs or waits
}

// team is what a parallel region's implicit tasks inherit.
type team struct {
	holder    uint64
	invisible bool
}

// context says under which span a construct met by a task hangs, and whether it
// is not the user's host code. On the host plugin a kernel's constructs are
// reported as if the task that launched it had met them.
func (c *Correlator) context(t *thread, taskID uint64) (holder uint64, invisible bool) {
	if region := t.region(); region != nil && region.Kind == Target && region.task == taskID {
		invisible = true
	}
	if in, ok := c.tasks.get(taskID); ok {
		return in.holder(), invisible || in.invisible
	}
	return 0, invisible
}

func (c *Correlator) beginHost(key hostKey, e *journal.Event, site uint32, parent uint64) *Span {
	if len(c.hostSpans) >= maxHostSpans {
		c.abandonHostSpans(maxHostSpans / 2)
	}
	c.endHost(key, e.Time, Unfinished)
	s := c.begin(key.kind, e)
	s.Site, s.Parent = site, parent
	c.hostSpans[key] = s
	return s
}

// endHost takes an end without a begin as that of an invisible construct.
func (c *Correlator) endHost(key hostKey, end int64, flags Flags) {
	if s := c.hostSpans[key]; s != nil {
		delete(c.hostSpans, key)
		s.End, s.Flags = end, flags
		c.emit(s)
	}
}

// abandonHostSpans ends the n oldest as unfinished, the inner ones first.
func (c *Correlator) abandonHostSpans(n int) {
	keys := slices.SortedFunc(maps.Keys(c.hostSpans), func(a, b hostKey) int {
		return cmp.Compare(c.hostSpans[a].ID, c.hostSpans[b].ID)
	})
	for _, key := range slices.Backward(keys[:n]) {
		c.endHost(key, c.End, Unfinished)
	}
}

func (c *Correlator) parallel(t *thread, e *journal.Event) {
	const league = 0x40000000
	key := hostKey{Parallel, e.F[0]}
	if e.Endpoint == journal.End {
		c.teams.remove(key.id)
		c.endHost(key, e.Time, 0)
		return
	}
	site := uint32(e.F[3])
	holder, invisible := c.context(t, e.F[1])
	// LLVM's hidden helper threads are a second initial task with a parallel region.
	if in, ok := c.tasks.get(e.F[1]); ok && in.flags&taskInitial != 0 && journal.SiteInRuntime(site) &&
		e.F[1] != journal.TaskInitial && e.F[2]&league == 0 {
		invisible = true
	}
	// The runtime opens a region with no code address for each team of a league.
	if !invisible && site != 0 {
		holder = c.beginHost(key, e, site, holder).ID
	}
	c.teams.put(key.id, team{holder, invisible})
}

func (c *Correlator) implicitTask(e *journal.Event) {
	if e.Endpoint == journal.End {
		c.tasks.remove(e.F[0])
		return
	}
	in, _ := c.teams.get(e.F[1])
	c.remember(e.F[0], &task{flags: e.F[2] &^ taskTarget, parentSpan: in.holder, invisible: in.invisible})
	if s := c.hostSpans[hostKey{Parallel, e.F[1]}]; s != nil {
		s.detail().Threads = uint32(e.F[3])
	}
}

func (c *Correlator) switchTask(e *journal.Event) {
	const complete, cancelled, detached = 1, 3, 4
	if status := e.F[1]; status == complete || status == cancelled || status == detached {
		c.endHost(hostKey{Task, e.F[0]}, e.Time, 0)
		c.tasks.remove(e.F[0])
	}
	next, ok := c.tasks.get(e.F[2])
	if !ok || next.span != 0 || next.invisible || next.flags&(taskExplicit|taskTarget) != taskExplicit {
		return
	}
	s := c.beginHost(hostKey{Task, e.F[2]}, e, next.site, next.parentSpan)
	creator := next.creator
	s.detail().Creator, s.TaskID = &creator, e.F[2]
	next.span = s.ID
}

// waitNames has the kinds of ompt_sync_region_t that a user wrote. A thread's
// wait at the end of a parallel region lasts until the next one begins.
var waitNames = map[uint64]string{1: "barrier", 3: "barrier", 5: "taskwait", 6: "taskgroup", 8: "barrier"}

func (c *Correlator) wait(t *thread, e *journal.Event) {
	key, name := hostKey{Sync, e.F[0]}, waitNames[e.F[1]]
	if name == "" {
		return
	}
	holder, invisible := c.context(t, key.id)
	if invisible {
		return
	}
	if e.Endpoint != journal.End {
		c.beginHost(key, e, uint32(e.F[2]), holder).detail().Name = name
	}
	if e.Endpoint != journal.Begin {
		c.endHost(key, e.Time, 0)
	}
}
