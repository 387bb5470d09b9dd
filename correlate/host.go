package correlate

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// The host's constructs, which the journal has only with OMPTEL_HOST.

const maxHostSpans = 1 << 16

type hostKey struct {
	kind model.Kind
	id   uint64 // of the parallel region, or of the task that runs or waits
}

// team is what a parallel region's implicit tasks inherit.
type team struct {
	holder    uint64
	invisible bool
}

// enclosing says under which span a construct that a task meets hangs, and
// whether it is to be left out, not being the user's host code.
func (c *Correlator) enclosing(t *thread, taskID uint64) (holder uint64, invisible bool) {
	invisible = isInKernel(t, taskID)
	if in, ok := c.tasks.get(taskID); ok {
		return in.holder(), invisible || in.invisible
	}
	return 0, invisible
}

func (c *Correlator) beginHost(key hostKey, r *journal.Record, site uint32, parent uint64, within *opening) *pending {
	if len(c.hostSpans) >= maxHostSpans {
		c.abandonHostSpans(maxHostSpans / 2)
	}
	c.endHost(key, r.Time, model.Unfinished)
	s := c.begin(key.kind, r)
	s.site = site
	s.Parent = parent
	c.lieIn(s, within)
	c.hostSpans[key] = s
	return s
}

// endHost takes an end without a begin as that of an invisible construct.
func (c *Correlator) endHost(key hostKey, end int64, flags model.Flags) {
	if s := c.hostSpans[key]; s != nil {
		delete(c.hostSpans, key)
		s.End = end
		s.Flags = flags
		c.emit(s)
	}
}

// abandonHostSpans ends the n oldest as unfinished, the inner ones first.
func (c *Correlator) abandonHostSpans(n int) {
	keys := slices.SortedFunc(maps.Keys(c.hostSpans), func(a, b hostKey) int {
		return cmp.Compare(c.hostSpans[a].ID, c.hostSpans[b].ID)
	})
	for _, key := range slices.Backward(keys[:n]) {
		c.endHost(key, c.End, model.Unfinished)
	}
}

func (c *Correlator) parallel(t *thread, r *journal.Record) {
	parallel := r.Parallel()
	key := hostKey{model.Parallel, parallel.ID()}
	if r.Endpoint == ompt.End {
		c.teams.remove(key.id)
		c.endHost(key, r.Time, 0)
		return
	}
	holder, invisible := c.enclosing(t, parallel.Task())
	invisible = invisible || c.isHiddenHelperTeam(parallel)
	if !invisible && !isTeamOfLeague(parallel) {
		holder = c.beginHost(key, r, parallel.Site(), holder, t.within).ID
	}
	c.refer(key.id, t.within)
	c.teams.put(key.id, team{holder, invisible})
}

func (c *Correlator) implicitTask(r *journal.Record) {
	implicit := r.Implicit()
	if r.Endpoint == ompt.End {
		c.tasks.remove(implicit.Task())
		return
	}
	c.refer(implicit.Task(), c.resolve(implicit.Parallel()))
	in, _ := c.teams.get(implicit.Parallel())
	c.remember(implicit.Task(), &task{
		flags: implicit.Flags() &^ ompt.TaskTarget, parentSpan: in.holder, invisible: in.invisible,
	})
	if s := c.hostSpans[hostKey{model.Parallel, implicit.Parallel()}]; s != nil {
		c.detail(s).Threads = implicit.Threads()
	}
}

func (c *Correlator) switchTask(r *journal.Record) {
	move := r.Switch()
	if status := move.Status(); status == ompt.TaskComplete || status == ompt.TaskCancel || status == ompt.TaskDetach {
		c.endHost(hostKey{model.Task, move.Prior()}, r.Time, 0)
		c.taskCompleted(move.Prior(), r.Time)
		c.forget(move.Prior())
	}
	next, ok := c.tasks.get(move.Next())
	if !ok || next.span != 0 || next.invisible || next.flags&(ompt.TaskExplicit|ompt.TaskTarget) != ompt.TaskExplicit {
		return
	}
	s := c.beginHost(hostKey{model.Task, move.Next()}, r, next.site, next.parentSpan, next.within)
	s.Creator = new(next.creator)
	c.detail(s).TaskID = move.Next()
	next.span = s.ID
}

// waitNames leaves out the wait at the end of a parallel region, which for most
// threads lasts until the next one begins.
var waitNames = map[ompt.SyncKind]string{
	ompt.SyncBarrier: "barrier", ompt.SyncBarrierExplicit: "barrier", ompt.SyncBarrierWorkshare: "barrier",
	ompt.SyncTaskwait: "taskwait", ompt.SyncTaskgroup: "taskgroup",
}

func (c *Correlator) wait(t *thread, r *journal.Record) {
	key := hostKey{model.Sync, r.Wait().Task()}
	name := waitNames[r.Wait().Kind()]
	if name == "" {
		return
	}
	holder, invisible := c.enclosing(t, key.id)
	if invisible {
		return
	}
	if r.Endpoint != ompt.End {
		c.detail(c.beginHost(key, r, r.Wait().Site(), holder, t.within)).Type = name
	}
	if r.Endpoint != ompt.Begin {
		c.endHost(key, r.Time, 0)
	}
}
