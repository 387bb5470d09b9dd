package ledger

import (
	"slices"

	"omptel/internal/model"
)

// MPITime is how much of some gaps a process spent in one caller's calls of MPI.
type MPITime struct {
	Caller *model.MPICaller
	Time   int64
}

// idleCalls has the calls of MPI that each thread has made in the current gap.
type idleCalls []threadCalls

type threadCalls struct {
	thread uint32
	times  []MPITime
}

func addMPITime(times []MPITime, caller *model.MPICaller, time int64) []MPITime {
	if i := slices.IndexFunc(times, func(t MPITime) bool { return t.Caller == caller }); i >= 0 {
		times[i].Time += time
		return times
	}
	return append(times, MPITime{caller, time})
}

func (all *idleCalls) add(s *model.Span) {
	const mostThreads = 1 << 10
	i := slices.IndexFunc(*all, func(t threadCalls) bool { return t.thread == s.TID })
	if i < 0 {
		if len(*all) >= mostThreads {
			*all = (*all)[1:]
		}
		i = len(*all)
		*all = append(*all, threadCalls{thread: s.TID})
	}
	if s.Call.Idle > 0 {
		(*all)[i].times = addMPITime((*all)[i].times, s.Call.Caller, s.Call.Idle)
	}
}

// before returns the calls that held up the span which ends the gap: those of its own thread. If that has made none,
// they are those of the process's first thread to call MPI, as when the others wait for that one at a barrier.
func (all idleCalls) before(s *model.Span) []MPITime {
	thread := s.TID
	if s.Creator != nil {
		thread = s.Creator.TID
	}
	if i := slices.IndexFunc(all, func(t threadCalls) bool { return t.thread == thread && len(t.times) > 0 }); i >= 0 {
		return all[i].times
	}
	if len(all) > 0 {
		return all[0].times
	}
	return nil
}

func (all idleCalls) clear() {
	for i := range all {
		all[i].times = all[i].times[:0]
	}
}
