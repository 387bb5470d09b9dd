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
	if r.Endpoint == ompt.End {
		c.endMPI(*slot, r)
		*slot = nil
		return
	}
	c.abandonMPI(slot, r.Time)
	s := c.begin(model.MPI, r)
	s.site = fields.Name()
	s.Stack = t.stacks.find(fields.Stack())
	call := c.memory.calls.new()
	*call = model.MPICall{Use: model.MPIUse(fields.Flags()), To: model.NoRank, From: model.NoRank, Count: 1}
	c.detail(s).Call = call
	c.lieIn(s, t.within)
	*slot = s
}

// endMPI passes over an end whose begin is missing. No offloading is lost with that.
func (c *Correlator) endMPI(s *pending, r *journal.Record) {
	if s == nil {
		return
	}
	fields, call := r.Mpi(), s.Call
	s.End = max(s.Start, r.Time-int64(min(fields.Age(), 1<<62)))
	call.To, call.From, call.Group = int(fields.To())-1, int(fields.From())-1, fields.Group()
	call.Time = s.End - max(s.Start, min(s.End, 0)) // a ring's context period does not count
	if call.Use&model.MPIPolls != 0 {
		call.Count = fields.Polls()
		call.Time = int64(min(fields.Busy(), uint64(call.Time)))
	}
	call.Idle = min(call.Time, c.idle.within(s.Start, s.End))
	c.emit(s)
}

// abandonMPI ends a call whose end never came. Of polls, only the first is then known, and none need be in flight.
func (c *Correlator) abandonMPI(slot **pending, end int64) {
	s := *slot
	if s == nil {
		return
	}
	*slot = nil
	if s.Call.Use&model.MPIPolls != 0 {
		s.Flags |= model.Untimed
	} else {
		s.End = end
		s.Flags |= model.Unfinished
	}
	c.emit(s)
}

func isOpen(slot *pending) bool { return slot != nil }
