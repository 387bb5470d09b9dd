package correlate

import (
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
)

// mpiSlots is how many calls of MPI a thread can have open: one, and the recorder's most runs of polls.
const mpiSlots = 1 + 32

// mpi takes the begin or the end of a call, which the journal has only with omptel run --mpi.
func (c *Correlator) mpi(t *thread, r *journal.Record) {
	fields := r.Mpi()
	if fields.Slot() >= mpiSlots {
		return
	}
	slot := model.Entry(&t.mpi, int(fields.Slot()))
	switch {
	case r.Endpoint == ompt.Begin:
		c.abandonMPI(slot, r.Time, false) // an error handler has left it
		*slot = c.beginMPI(t, r)
	case *slot == nil: // no offloading is lost with its begin
	case r.Endpoint == ompt.End:
		c.noteMPI(*slot, r)
		c.emit(*slot)
		*slot = nil
	default:
		c.noteMPI(*slot, r)
	}
}

func (c *Correlator) beginMPI(t *thread, r *journal.Record) *pending {
	fields, s := r.Mpi(), c.begin(model.MPI, r)
	caller := c.catalog.MPI(fields.Name(), t.stacks.find(fields.Stack()))
	s.Key, s.Stack = caller.Key, caller.Stack
	call := c.memory.calls.new()
	*call = model.MPICall{
		Caller: caller, Use: model.MPIUse(fields.Flags()), To: model.NoRank, From: model.NoRank, Count: 1,
	}
	c.detail(s).Call = call
	c.lieIn(s, t.within)
	return s
}

// noteMPI takes a call's end, or word of how far a run of polls has got.
func (c *Correlator) noteMPI(s *pending, r *journal.Record) {
	fields, call := r.Mpi(), s.Call
	s.End = max(s.Start, r.Time-int64(min(fields.Age(), 1<<62)))
	call.To, call.From, call.Group = int(fields.To())-1, int(fields.From())-1, fields.Group()
	call.ToTag, call.FromTag, call.Request = fields.ToTag(), fields.FromTag(), fields.Request()
	call.Time = s.End - max(s.Start, min(s.End, 0)) // a ring's context period does not count
	if call.Use&model.MPIPolls != 0 {
		call.Count = fields.Polls()
		call.Time = int64(min(fields.Busy(), uint64(call.Time)))
	}
	call.Idle = min(call.Time, c.idle.within(s.Start, s.End))
}

// abandonMPI ends a call whose end never came. Polls are in flight only if they have gone on without success.
func (c *Correlator) abandonMPI(slot **pending, end int64, mayBeInFlight bool) {
	s := *slot
	if s == nil {
		return
	}
	*slot = nil
	if mayBeInFlight && (s.Call.Use&model.MPIPolls == 0 || s.End > s.Start) {
		s.End = end
		s.Flags |= model.Unfinished
	} else if s.End == s.Start {
		s.Flags |= model.Untimed
	}
	c.emit(s)
}

func isOpen(slot *pending) bool { return slot != nil }
