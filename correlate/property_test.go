package correlate

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/source"
)

func event(thread uint32, kind journal.Type, endpoint ompt.Endpoint, fields ...uint64) journal.Record {
	e := journal.Record{Thread: thread, TID: thread, Type: kind, Endpoint: endpoint}
	copy(e.Fields[:], fields)
	return e
}

const host = 4

// catalog puts each site at the line of its number.
func catalog() *model.Catalog {
	return model.NewCatalog(func(number uint32) *source.Site { return &source.Site{Frame: source.Frame{Line: int(number)}} })
}

// script draws one thread's regions, and returns their events and the spans they stand for.
func script(t *rapid.T, thread uint32) (events []journal.Record, want []string) {
	id := uint64(thread) << 40
	for n := range rapid.IntRange(0, 6).Draw(t, "regions") {
		id++
		region, device, site := id, rapid.Uint64Range(0, 3).Draw(t, "device"), uint64(thread)*100+2*uint64(n)
		events = append(events, event(thread, journal.Target, ompt.Begin, region, 1, site, device))
		operation := func(kind model.Kind, optype ompt.Optype, src, srcDevice, dest, destDevice, bytes, shown uint64) {
			id++
			events = append(events,
				event(thread, journal.DataOp, ompt.Begin, id, dest, uint64(optype), region, src, bytes, site, srcDevice, destDevice),
				event(thread, journal.DataOp, ompt.End, id, dest, uint64(optype)))
			want = append(want, fmt.Sprint(thread, kind, device, shown, "in", site))
		}
		for range rapid.IntRange(0, 3).Draw(t, "maps") {
			bytes, address := rapid.Uint64Range(1, 999).Draw(t, "bytes"), id
			operation(model.Alloc, ompt.Alloc, 1, host, address, device, bytes, bytes)
			operation(model.Copy, ompt.ToDevice, 1, host, address, device, bytes, bytes)
			operation(model.Free, ompt.Delete, address, device, 0, ^uint64(0), 0, bytes)
		}
		id++
		events = append(events, event(thread, journal.Submit, ompt.Begin, id, region), event(thread, journal.Submit, ompt.End, id),
			event(thread, journal.Target, ompt.End, region, 1))
		want = append(want, fmt.Sprint(thread, model.Kernel, device, 0, "in", site), fmt.Sprint(thread, model.Target, device, 0, "in", 0))
	}
	return events, want
}

func interleaved(t *rapid.T) (events []journal.Record, want []string) {
	var threads [][]journal.Record
	for thread := range rapid.Uint32Range(1, 6).Draw(t, "threads") {
		own, spans := script(t, thread+1)
		want = append(want, spans...)
		if len(own) > 0 {
			threads = append(threads, own)
		}
	}
	for len(threads) > 0 {
		i := rapid.IntRange(0, len(threads)-1).Draw(t, "next")
		events, threads[i] = append(events, threads[i][0]), threads[i][1:]
		if len(threads[i]) == 0 {
			threads = slices.Delete(threads, i, i+1)
		}
	}
	return events, want
}

func play(events []journal.Record, sink func(*model.Span)) *Correlator {
	c := New(nil, catalog(), func(s *model.Span) {
		if s.Kind != model.Device && !s.Kind.IsProgress() {
			sink(s)
		}
	})
	for device := range uint64(host) {
		e := event(0, journal.Device, ompt.Begin, device)
		c.Add(&e)
	}
	for i, e := range events {
		e.Time = int64(i + 1)
		c.Add(&e)
	}
	c.Finish()
	return c
}

func TestAnyInterleavingGivesTheSameTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events, want := interleaved(t)
		var got []string
		c := play(events, func(s *model.Span) {
			in := 0
			if s.Region != nil {
				in = s.Site().Line
			}
			got = append(got, fmt.Sprint(s.TID, s.Kind, s.Device, s.Bytes, "in", in))
		})
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || c.Unmatched+c.Unfinished != 0 {
			t.Fatalf("got %v\nwant %v\n%+v", got, want, c.Summary)
		}
	})
}

func TestEveryEventIsAccountedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, _ := interleaved(t)
		var events []journal.Record
		var begins, ends, unknown uint64
		for _, e := range whole {
			copies := rapid.SampledFrom([]int{1, 1, 1, 1, 0, 2}).Draw(t, "copies")
			if rapid.IntRange(0, 9).Draw(t, "unknown") == 9 {
				events, unknown = append(events, event(e.Thread, 63, ompt.Begin, 1)), unknown+1
			}
			events = append(events, slices.Repeat([]journal.Record{e}, copies)...)
			if e.Endpoint == ompt.Begin {
				begins += uint64(copies)
			} else {
				ends += uint64(copies)
			}
		}
		var spans uint64
		c := play(events, func(*model.Span) { spans++ })
		if spans != begins || spans-c.Unfinished+c.Unmatched != ends || c.Unknown != unknown {
			t.Fatalf("%d begins, %d ends and %d unknown gave %d spans and %+v", begins, ends, unknown, spans, c.Summary)
		}
	})
}

func TestNonsenseGivesWellFormedSpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.OneOf(rapid.Uint64Range(0, 9), rapid.Just[uint64](journal.TargetTaskBit|2), rapid.Uint64())
		events := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) journal.Record {
			return event(rapid.Uint32Range(0, 2).Draw(t, "thread"), journal.Type(rapid.IntRange(0, 32).Draw(t, "type")),
				ompt.Endpoint(rapid.IntRange(0, 3).Draw(t, "endpoint")), rapid.SliceOfN(field, 12, 12).Draw(t, "fields")...)
		}), 30, 200).Draw(t, "events")
		seen := map[uint64]bool{}
		play(events, func(s *model.Span) {
			if seen[s.ID] || s.End < s.Start || s.Parent >= s.ID || s.Region != nil && (s.Parent == 0 || !s.Key.Kind.IsRegion()) {
				t.Fatalf("bad span %+v", s)
			}
			seen[s.ID] = true
		})
	})
}

func TestMemoryIsBounded(t *testing.T) {
	c := New(nil, catalog(), func(*model.Span) {})
	for i := range uint64(3 * recentLimit) {
		for _, e := range []journal.Record{
			event(uint32(i), journal.Target, ompt.Begin, i, 1),
			event(1, journal.Target, ompt.Begin, i, 1),
			event(1, journal.Task, 0, journal.TargetTaskBit|i, i, uint64(ompt.TaskTarget)),
			event(1, journal.Depend, 0, journal.TargetTaskBit|i, i, uint64(ompt.DependIn)),
			event(2, journal.Parallel, ompt.Begin, i, 0, 0, 2),
			event(3, journal.DataOp, ompt.BeginEnd, i, 0xd000, uint64(ompt.Alloc), 0, 0, 8),
		} {
			c.Add(&e)
		}
	}
	if len(c.threads) > maxThreads || len(c.threads[1].open) > maxOpen || c.tasks.newer.Len()+c.tasks.older.Len() > 2*recentLimit ||
		len(c.scopes) > maxVariables || len(c.hostSpans) > maxHostSpans || c.blocks.count > 2 || c.Forgotten == 0 || c.Unfinished == 0 {
		t.Errorf("%d threads, %d scopes, %d host spans, %+v", len(c.threads), len(c.scopes), len(c.hostSpans), c.Summary)
	}
}

func TestACopyLiesInTheBlockThatIsLive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events, _ := interleaved(t)
		live := map[uint32]*model.Block{} // each thread has one at a time
		play(events, func(s *model.Span) {
			switch {
			case s.Kind == model.Alloc && live[s.TID] == nil:
				live[s.TID] = s.Block
			case s.Kind == model.Free && live[s.TID] == s.Block:
				live[s.TID] = nil
			case s.Kind == model.Copy && s.InBlock != nil && live[s.TID] == s.InBlock:
			case s.Block != nil || s.InBlock != nil || s.Kind == model.Copy:
				t.Fatalf("%v %d has block %+v and lies in %+v", s.Kind, s.ID, s.Block, s.InBlock)
			}
		})
	})
}

func TestABlockWhoseFreeWasNotSeenIsReplaced(t *testing.T) {
	alloc := event(1, journal.DataOp, ompt.Begin, 1, 0, uint64(ompt.Alloc), 0, 1, 8, 0, host)
	done := event(1, journal.DataOp, ompt.End, 1, 0xd000, uint64(ompt.Alloc))
	var allocs []model.Span
	play([]journal.Record{alloc, done, alloc, done}, func(s *model.Span) { allocs = append(allocs, *s) })
	if len(allocs) != 2 || allocs[0].Block == nil || allocs[0].Replaces != nil || allocs[1].Replaces != allocs[0].Block {
		t.Errorf("got %+v", allocs)
	}
}

func TestPreviewShowsEachSpanOnceAndFirst(t *testing.T) {
	shown, handedOn := map[uint64]int{}, 0
	c := New(nil, catalog(), func(s *model.Span) {
		handedOn++
		if shown[s.ID] != 1 {
			t.Errorf("%v %d was shown %d times", s.Kind, s.ID, shown[s.ID])
		}
	})
	c.Preview = func(s *model.Span) { shown[s.ID]++ }
	for _, e := range []journal.Record{
		event(0, journal.Device, ompt.Begin), event(0, journal.Tracing, ompt.Begin),
		event(1, journal.Target, ompt.Begin, 1, 1), event(1, journal.Submit, ompt.BeginEnd, 2, 1), event(1, journal.Target, ompt.End, 1, 1),
	} {
		c.Add(&e)
	}
	if len(shown) != 3 || handedOn != 1 {
		t.Errorf("while the kernel's record is awaited, %d spans were shown and %d handed on", len(shown), handedOn)
	}
	c.Finish()
	if handedOn != 3 {
		t.Errorf("%d spans were handed on", handedOn)
	}
}
