package emitter

import (
	"testing"

	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"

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
		sent[name]++
		if attributeOf(s, "omp.parent.span_id") != "" {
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

// leftOut returns the count of the note on the ranges that were beyond the cap.
func (p *program) leftOut(t *testing.T, maxSpans int) int {
	for _, s := range emitWhole(t, journaltest.Save(t, p.Bytes()), maxSpans, p.regions) {
		for _, a := range s.Attributes() {
			if a.Key == "omp.ranges.omitted" {
				return int(a.Value.AsInt64())
			}
		}
	}
	return 0
}

// withManyEmptyRanges has 9,000 spans of offloading, 54,000 short empty ranges and 9 long ones.
func withManyEmptyRanges() *program {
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
	return p
}

func TestEmptyRangesBeyondTheCapAreCounted(t *testing.T) {
	const most = freeEmptyRanges + 9000/spansPerShortRange + 1 // one more may be the parent of the last
	p := withManyEmptyRanges()
	for _, limit := range []int{0, 10500} {
		sent, apart := p.emit(t, limit)
		short := sent["outer"] + sent["inner"]
		if sent["target"] != 8100 || sent["step"] != 900 || sent["physics"] != 9 || short > most || short < most-10 || apart["inner"] > 0 {
			t.Errorf("with a limit of %d, sent %v, and apart from their parents %v", limit, sent, apart)
		}
		if leftOut := p.leftOut(t, limit); short+leftOut != 900*60 {
			t.Errorf("with a limit of %d, %d short ranges were sent, and %d are said to be left out", limit, short, leftOut)
		}
	}
	p.emit(t, 3000) // now segments are dropped, and no range may be left without its parent
}

func TestEmptyRangesLeaveMostOfASmallLimit(t *testing.T) {
	p := newProgram(10)
	for range 900 {
		p.in("setup", func() {})
	}
	p.offload(0, 900)
	if sent, _ := p.emit(t, 400); sent["setup"] != 100 || sent["target"] != 300 {
		t.Errorf("sent %v", sent)
	}
}

func TestALimitChangesNoSpanAmongEmptyRanges(t *testing.T) {
	p := withManyEmptyRanges()
	path := journaltest.Save(t, p.Bytes())
	known := map[otel.SpanID]string{}
	for _, limit := range []int{0, 50, 3000, 9000} {
		for _, s := range emitWhole(t, path, limit, p.regions) {
			id := s.SpanContext().SpanID()
			if earlier, ok := known[id]; ok && earlier != describe(s) {
				t.Fatalf("with a limit of %d, %s became %s", limit, earlier, describe(s))
			}
			known[id] = describe(s)
		}
	}
}

// A host task that was made in a range may offload after the range has ended, and has been taken for empty.
func TestARegionThatFollowsItsRange(t *testing.T) {
	follow := func(p *program, times int) {
		for range times {
			var inner uint64
			p.in("outer", func() { inner = p.in("tasks", func() {}) })
			p.offload(inner, 1)
		}
	}
	p := newProgram(10)
	follow(p, 500)
	if sent, apart := p.emit(t, 5000); sent["target"] != 500 || sent["outer"] != 500 || apart["target"] > 0 {
		t.Errorf("within the cap, sent %v, and apart from their parents %v", sent, apart)
	}
	// Beyond the cap the region names its range, and does not hang under a span that never comes.
	follow(p, 1000)
	if sent, apart := p.emit(t, 5000); sent["target"] != 1500 || apart["target"] < 1500-sent["tasks"] || sent["tasks"] == 1500 {
		t.Errorf("beyond the cap, sent %v, and apart from their parents %v", sent, apart)
	}
}

func TestARunWithinTheCapKeepsRangesThatOutliveTheirParents(t *testing.T) {
	p := newProgram(10)
	for i := range uint64(500) {
		request := journal.RangeBit | 1<<20 + i
		p.in("step", func() {
			p.add(journal.Range, ompt.Begin, []byte("request"), request, uint64(journal.StepStart), p.within)
		})
		p.now += 100
		p.add(journal.Range, ompt.End, nil, request, uint64(journal.StepStart))
	}
	if sent, _ := p.emit(t, 4000); sent["step"] != 500 || sent["request"] != 500 {
		t.Errorf("sent %v", sent)
	}
}
