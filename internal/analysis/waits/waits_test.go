package waits

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"omptel/internal/model"
)

// simulation is a job whose ranks make calls by one true clock.
type simulation struct {
	logs []*Log
	keys []*model.MPICaller
	// These are by rank: the time in its calls, and how much of it was before each other rank came.
	total []int64
	want  []map[int]int64
}

func newSimulation(hosts ...string) *simulation {
	s := new(simulation)
	for rank, host := range hosts {
		skew := int64(len(host)) * 7e9
		s.logs = append(s.logs, &Log{Rank: rank, Host: host, Start: skew})
		s.keys = append(s.keys, new(model.MPICaller))
		s.total = append(s.total, 0)
		s.want = append(s.want, map[int]int64{})
	}
	return s
}

func (s *simulation) call(rank int, start, end int64, call model.MPICall) {
	call.Time, call.Caller = end-start, s.keys[rank]
	waits := call.Use&(model.MPIBlocks|model.MPICompletes) != 0
	if waits {
		s.total[rank] += call.Time
	}
	s.logs[rank].Add(&model.Span{Start: start, End: end, Detail: &model.Detail{Call: &call}}, waits)
}

// reduce has each rank come at its time, and returns when they leave.
func (s *simulation) reduce(starts []int64, takes int64) int64 {
	last := slices.Max(starts)
	for rank, start := range starts {
		s.call(rank, start, last+takes, model.MPICall{Use: model.MPIBlocks | model.MPISynchronizes, To: -1, From: -1, Group: 9})
		if start < last {
			s.want[rank][slices.Index(starts, last)] += last - start
		}
	}
	return last + takes
}

// exchange is of two ranks' halos.
func (s *simulation) exchange(starts []int64, takes int64) int64 {
	end := slices.Max(starts) + 2 + takes
	for rank, start := range starts {
		other := 1 - rank
		s.call(rank, start, start+1, model.MPICall{To: -1, From: other, FromTag: 3})
		s.call(rank, start+1, start+2, model.MPICall{To: other, ToTag: 3, From: -1})
		s.call(rank, start+2, end, model.MPICall{Use: model.MPICompletes, To: -1, From: -1})
		if waited := starts[other] + 1 - (start + 2); waited > 0 {
			s.want[rank][other] += waited
		}
	}
	return end
}

func (s *simulation) check(t *testing.T, wantEstimate bool, tolerance float64) {
	t.Helper()
	sites, estimated := Find(s.logs)
	if estimated != wantEstimate {
		t.Errorf("estimated is %v", estimated)
	}
	for rank, l := range s.logs {
		got := sites[s.keys[rank]].Of(s.total[rank]).ByRank
		for other := range s.logs {
			if math.Abs(float64(got[other]-s.want[rank][other])) > tolerance*float64(s.total[rank])+float64(len(l.entries)) {
				t.Errorf("rank %d waited %v, and not %v, of %d", rank, got, s.want[rank], s.total[rank])
			}
		}
		if len(l.entries) > mostEntries {
			t.Errorf("rank %d has kept %d calls", rank, len(l.entries))
		}
	}
}

func TestRandomJobs(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		steps := []int{300, 60_000}[seed%2]
		s, step := newSimulation("a", "bb", "bb", "ccc"), (*simulation).reduce
		if seed%4 >= 2 {
			s, step = newSimulation("a", "a"), (*simulation).exchange
		}
		var now int64
		for i := range steps {
			var starts []int64
			for rank := range s.logs {
				starts = append(starts, now+1e5+random.Int64N(5e4*int64(rank+1)))
			}
			if i%(steps/3) == 17 { // a checkpoint, which a sample would miss
				starts[0] += int64(steps) * 2e4
			}
			now = step(s, starts, 1e4)
		}
		s.check(t, steps > mostEntries, []float64{0, 0.05}[seed%2])
	}
}

func TestSlowMessagesAreNoWait(t *testing.T) {
	s := newSimulation("a", "a")
	var now int64
	for range 100 {
		now = s.exchange([]int64{now, now}, 1e7)
	}
	s.check(t, false, 0)
}

func TestClocksThatCannotBeComparedShowNoWait(t *testing.T) {
	s := newSimulation("a", "b")
	s.exchange([]int64{0, 1e6}, 10)
	s.want[0] = nil
	s.check(t, false, 0)
}

func TestAWaitIsTracedBack(t *testing.T) {
	s := newSimulation("a", "a", "a")
	send := func(to int) model.MPICall { return model.MPICall{Use: model.MPIBlocks, To: to, ToTag: 1, From: -1} }
	receive := func(from int) model.MPICall { return model.MPICall{Use: model.MPIBlocks, To: -1, From: from} }
	s.call(2, 9e6, 9e6+1, send(1))
	s.call(1, 1e6, 9e6+2, receive(2))
	s.call(1, 10e6, 10e6+1, send(0))
	s.call(0, 2e6, 10e6+2, receive(1))
	s.want[0], s.want[1] = map[int]int64{2: 7e6, 1: 1e6}, map[int]int64{2: 8e6}
	s.check(t, false, 0)
}

func TestOtherRequestsAreNoCause(t *testing.T) {
	s := newSimulation("a", "a", "a")
	// Rank 0 has a receive open for the whole run, and has sent rank 2 a message that it takes much later.
	s.call(0, 1, 2, model.MPICall{To: -1, From: 1, FromTag: 9, Request: 5})
	s.call(0, 3, 4, model.MPICall{To: 2, ToTag: 1, From: -1, Request: 6})
	s.call(0, 5, 6, model.MPICall{To: -1, From: 1, FromTag: 1, Request: 7})
	s.call(0, 10, 9e6, model.MPICall{Use: model.MPICompletes, To: -1, From: -1, Request: 7})
	s.call(1, 1e6, 9e6, model.MPICall{Use: model.MPIBlocks, To: 0, ToTag: 1, From: -1})
	s.call(2, 8e6, 8e6+1, model.MPICall{Use: model.MPIBlocks, To: -1, From: 0, FromTag: 1})
	s.want[0] = map[int]int64{1: 1e6 - 10}
	s.check(t, false, 0)
}
