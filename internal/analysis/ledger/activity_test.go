package ledger

import (
	"math/rand/v2"
	"testing"

	"omptel/correlate"
	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Threads begin and end work at random ticks, some of it very long. Counting tick by tick gives the right answer.
func TestLongWorkIsCountedExactly(t *testing.T) {
	const ticks, tick = 300_000, 1000
	// For each thread, the mean ticks of its work and of its pauses.
	for name, threads := range map[string][][2]int{
		"one long kernel":       {{ticks / 2, 1000}, {2, 2}},
		"long kernels and gaps": {{30_000, 60_000}, {3, 9}, {20_000, 50_000}, {2, 5}},
		"long copies too":       {{40_000, 40_000}, {40_000, 40_000}, {1, 2}, {2, 1}, {900, 4000}},
	} {
		t.Run(name, func(t *testing.T) {
			var activity Activity
			mostKept := 0
			c := correlate.New(nil, model.NewCatalog(func(uint32) *source.Site { return new(source.Site) }), func(s *model.Span) {
				activity.Add(s)
				if activity.last != nil {
					mostKept = max(mostKept, len(activity.last.pending)+len(activity.last.stretches))
				}
			})
			c.Add(&journal.Record{Type: journal.Device, Endpoint: ompt.Begin, Text: []byte("generic-64bit")})
			add := func(thread, now int, kind journal.Type, endpoint ompt.Endpoint, fields ...uint64) {
				r := journal.Record{Thread: uint32(thread), Time: int64(now) * tick, Type: kind, Endpoint: endpoint}
				copy(r.Fields[:], fields)
				c.Add(&r)
			}
			random, working := rand.New(rand.NewPCG(1, 2)), make([]bool, len(threads))
			var want Usage
			var running [2]int
			var gap int64
			for now := 1; now <= ticks; now++ {
				for thread, means := range threads {
					endpoint, change, mean := ompt.Begin, 1, means[1]
					if working[thread] {
						endpoint, change, mean = ompt.End, -1, means[0]
					}
					if now == ticks && !working[thread] || now < ticks && random.IntN(mean) != 0 {
						continue
					}
					class, id := thread%2, uint64(thread+1)
					working[thread], running[class] = !working[thread], running[class]+change
					switch {
					case class == copies:
						add(thread, now, journal.DataOp, endpoint, id, 0, uint64(ompt.ToDevice), 0, 0, 0, 0, ^uint64(0))
					case endpoint == ompt.Begin:
						add(thread, now, journal.Target, endpoint, id, 1)
						add(thread, now, journal.Submit, endpoint, id, id)
					default:
						add(thread, now, journal.Submit, endpoint, id)
						add(thread, now, journal.Target, endpoint, id, 1)
					}
				}
				if running == [2]int{} {
					gap += tick
					continue
				}
				if gap > 0 && want.Busy > 0 {
					want.Idle, want.Gaps, want.LongestGap = want.Idle+gap, want.Gaps+1, max(want.LongestGap, gap)
				}
				want.Busy += tick
				gap = 0
				if running[kernels] > 0 && running[copies] > 0 {
					want.Overlap += tick
				}
			}
			c.Finish()
			var got Usage
			for _, usage := range activity.Devices() {
				got = *usage
			}
			if got != want || activity.Partial > 0 || mostKept > 2*leastPending {
				t.Errorf("got %+v with %d partial and %d kept\nwant %+v", got, activity.Partial, mostKept, want)
			}
		})
	}
}

func TestWorkThatComesTooLateIsCounted(t *testing.T) {
	var activity Activity
	activity.Add(&model.Span{Kind: model.Settled, Detail: &model.Detail{Watermark: new(model.Watermark)}})
	for i := range int64(maxPending) {
		activity.Add(&model.Span{Kind: model.Copy, Start: 2*i + 1, End: 2*i + 2})
	}
	activity.Add(&model.Span{Kind: model.Kernel, Start: 0, End: 9})
	if activity.Partial != 1 || len(activity.last.pending) > 0 {
		t.Errorf("%d partial, %d pending", activity.Partial, len(activity.last.pending))
	}
}
