package emitter

import (
	"testing"

	sdk "go.opentelemetry.io/otel/sdk/trace"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
	"omptel/internal/journal/ompt"
)

// program writes the journal of one thread. Each record takes tick nanoseconds.
type program struct {
	*journaltest.Writer
	now, tick      int64
	lastID, within uint64
	regions        int
}

func newProgram(tick int64) *program {
	return &program{Writer: journaltest.New("pid=1", "start=1000000000"), tick: tick}
}

func (p *program) add(kind journal.Type, endpoint ompt.Endpoint, text []byte, fields ...uint64) {
	p.now += p.tick
	p.Add(journaltest.Record{Time: p.now, Thread: 1, Type: kind, Endpoint: endpoint, Fields: fields, Text: text})
}

// in runs body in a range, and returns that range's id.
func (p *program) in(name string, body func()) uint64 {
	p.lastID++
	outer, id := p.within, journal.RangeBit|p.lastID
	p.add(journal.Range, ompt.Begin, []byte(name), id, uint64(journal.StepPush), outer)
	p.within = id
	body()
	p.within = outer
	p.add(journal.Range, ompt.End, nil, id, uint64(journal.StepPush))
	return id
}

func (p *program) offload(within uint64, regions int) {
	p.add(journal.Range, 0, nil, 0, uint64(journal.StepEnter), within)
	for range regions {
		p.regions++
		p.add(journal.Target, ompt.BeginEnd, nil, uint64(p.regions), 1)
	}
}

// emit counts the spans by name, and those of them whose parent is in another trace.
func (p *program) emit(t *testing.T, maxSpans int) (sent, apart map[string]int) {
	sent, apart = map[string]int{}, map[string]int{}
	detail := 0
	for _, s := range emitWhole(t, journaltest.Save(t, p.Bytes()), maxSpans, p.regions) {
		name := s.Name()
		if kind := attributeOf(s, "omp.kind"); kind == "target" {
			name = kind
		} else if kind != "range" {
			continue
		}
		detail++
		if sent[name]++; attributeOf(s, "omp.parent.span_id") != "" {
			apart[name]++
		}
	}
	if maxSpans > 0 && detail > maxSpans {
		t.Errorf("%d spans for a limit of %d", detail, maxSpans)
	}
	return sent, apart
}

func attributeOf(s sdk.ReadOnlySpan, key string) string {
	for _, a := range s.Attributes() {
		if string(a.Key) == key {
			return a.Value.AsString()
		}
	}
	return ""
}

func TestTracesAreCutBetweenRanges(t *testing.T) {
	// The second is cut by time: a step takes seven seconds.
	for _, tick := range []int64{10, 1e7} {
		p := newProgram(tick)
		p.in("solve", func() {
			for range 20 {
				p.in("step", func() {
					for range 7 {
						p.in("sweep", func() { p.offload(p.within, 97) })
					}
				})
			}
		})
		sent, apart := p.emit(t, 0)
		if sent["target"] != 20*7*97 || apart["target"]+apart["sweep"] != 0 || apart["step"] == 0 {
			t.Errorf("with a tick of %d, sent %v, and apart from their parents %v", tick, sent, apart)
		}
	}
}

func TestARangeLargerThanATraceIsCutBetweenItsInnerOnes(t *testing.T) {
	p := newProgram(10)
	for range 3 {
		p.in("phase", func() {
			for range 30 {
				p.in("step", func() { p.offload(p.within, 299) })
			}
		})
	}
	if sent, apart := p.emit(t, 0); sent["step"] != 90 || apart["target"] != 0 {
		t.Errorf("sent %v, and apart from their parents %v", sent, apart)
	}
}

func TestVacantRangesGetOnlyWhatTheLimitHasLeft(t *testing.T) {
	p := newProgram(10)
	for step := range 900 {
		p.in("step", func() {
			for range 30 {
				p.in("outer", func() { p.in("inner", func() {}) })
			}
			if step%100 == 99 {
				p.in("physics", func() { p.now += 5e7 })
			}
			p.offload(p.within, 9)
		})
	}
	for limit, want := range map[int]int{0: 900 * 60, 10000: 10000 - 9000 - 9} {
		sent, _ := p.emit(t, limit)
		if sent["target"] != 8100 || sent["step"] != 900 || sent["physics"] != 9 || sent["outer"]+sent["inner"] != want {
			t.Errorf("with a limit of %d, sent %v", limit, sent)
		}
	}
	p.emit(t, 3000) // now segments are dropped, and no vacant range may be left without its parent
}

func TestARegionThatFollowsItsRangeStillHasItForAParent(t *testing.T) {
	p := newProgram(10)
	for range 1500 {
		var inner uint64
		p.in("outer", func() { inner = p.in("tasks", func() {}) })
		p.offload(inner, 1)
	}
	// Only at a cut may the two be parted.
	if sent, apart := p.emit(t, 5000); sent["target"] != 1500 || sent["outer"] != 1500 || apart["target"] > 2 {
		t.Errorf("sent %v, and apart from their parents %v", sent, apart)
	}
}

func TestARunWithinTheLimitKeepsRangesThatOutliveTheirParents(t *testing.T) {
	p := newProgram(10)
	for i := range uint64(1500) {
		request := journal.RangeBit | 1<<20 + i
		p.in("step", func() {
			p.add(journal.Range, ompt.Begin, []byte("request"), request, uint64(journal.StepStart), p.within)
		})
		p.now += 100
		p.add(journal.Range, ompt.End, nil, request, uint64(journal.StepStart))
	}
	if sent, _ := p.emit(t, 3000); sent["step"] != 1500 || sent["request"] != 1500 {
		t.Errorf("sent %v", sent)
	}
}
