package emitter

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	otel "go.opentelemetry.io/otel/trace"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"omptel/emitter/otlp"
	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
	"omptel/internal/journal/ompt"
	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// run is a process of regions, one every step nanoseconds. Region number slow takes longest.
type run struct {
	regions, kernels, sites int
	step                    int64
	slow                    int
}

func (r run) save(t *testing.T) string {
	w := journaltest.New("pid=1", "start=1000000000", "journal=/run.omptel")
	for site := range uint64(r.sites) {
		w.Add(journaltest.Record{Type: journal.Site, Fields: []uint64{2 * (site + 1), 0, site + 1}})
	}
	for i := range r.regions {
		now, id := int64(i+1)*r.step, uint64(i+1)<<20
		add := func(kind journal.Type, endpoint ompt.Endpoint, fields ...uint64) {
			w.Add(journaltest.Record{Time: now, Thread: 1, Type: kind, Endpoint: endpoint, Fields: fields})
		}
		add(journal.Target, ompt.Begin, id, 1, uint64(2*(i%r.sites+1)))
		for k := range uint64(r.kernels) {
			add(journal.Submit, ompt.BeginEnd, id+k+1, id)
		}
		now++
		if i == r.slow {
			now += r.step / 2
		}
		add(journal.Target, ompt.End, id, 1)
	}
	return journaltest.Save(t, w.Bytes())
}

// listQueue never delivers, so it is full once it has capacity spans, unless that is 0.
type listQueue struct {
	spans, first []sdk.ReadOnlySpan
	capacity     int
}

func (q *listQueue) Send(batch otlp.Batch)      { q.spans = append(q.spans, readable(batch)...) }
func (q *listQueue) SendFirst(batch otlp.Batch) { q.first = append(q.first, readable(batch)...) }

// readable gives spans the SDK's form, which has methods for all that the tests ask.
func readable(batch otlp.Batch) (spans []sdk.ReadOnlySpan) {
	context := func(trace, span []byte) otel.SpanContext {
		if span == nil {
			return otel.SpanContext{}
		}
		return otel.NewSpanContext(otel.SpanContextConfig{TraceID: otel.TraceID(trace), SpanID: otel.SpanID(span)})
	}
	var received pb.ResourceSpans
	if sent, err := proto.Marshal(batch.Spans); err != nil || proto.Unmarshal(sent, &received) != nil {
		panic(err)
	}
	for _, s := range received.ScopeSpans[0].Spans {
		stub := tracetest.SpanStub{
			Name: s.Name, SpanContext: context(s.TraceId, s.SpanId), Parent: context(s.TraceId, s.ParentSpanId),
			StartTime: time.Unix(0, int64(s.StartTimeUnixNano)), EndTime: time.Unix(0, int64(s.EndTimeUnixNano)),
			Status: sdk.Status{Description: s.Status.GetMessage()},
		}
		for _, link := range s.Links {
			stub.Links = append(stub.Links, sdk.Link{SpanContext: context(link.TraceId, link.SpanId)})
		}
		for _, a := range s.Attributes {
			if text := a.Value.GetStringValue(); text != "" {
				stub.Attributes = append(stub.Attributes, attribute.String(a.Key, text))
			} else {
				stub.Attributes = append(stub.Attributes, attribute.Int64(a.Key, a.Value.GetIntValue()))
			}
		}
		spans = append(spans, stub.Snapshot())
	}
	return spans
}

func (q *listQueue) WaitForRoom(interrupt <-chan struct{}) bool {
	return interrupt == nil || q.capacity == 0 || len(q.spans) < q.capacity
}

func readInto(t *testing.T, j *pipeline.Journal, e *Emitter) {
	result, err := j.Read(t.Context(), e.Add)
	if err != nil {
		t.Fatal(err)
	}
	e.Finish(result)
}

func describe(s sdk.ReadOnlySpan) string {
	return fmt.Sprint(s.Name(), s.SpanContext(), s.Parent(), s.StartTime(), s.EndTime(), s.Attributes(), s.Links())
}

// emit returns the regions' starts in steps.
func (r run) emit(t *testing.T, maxSpans int) (spans []sdk.ReadOnlySpan, regions []int) {
	spans = emitWhole(t, r.save(t), maxSpans, r.regions)
	for _, s := range spans {
		if attributeOf(s, "omp.kind") == "target" {
			regions = append(regions, int(s.StartTime().Sub(time.Unix(1, 0)))/int(r.step)-1)
		}
	}
	slices.Sort(regions)
	return spans, regions
}

// emitWhole checks that the traces are whole and small, and that the summaries count all regions.
func emitWhole(t *testing.T, path string, maxSpans, regions int) (spans []sdk.ReadOnlySpan) {
	j, err := pipeline.Open(path, new(source.Modules), source.DWARFAlways)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	p := j.Process
	var out listQueue
	readInto(t, j, New(p, Options{MaxSpans: maxSpans}, &out))
	spans = out.spans

	home, sizes, counted := map[otel.SpanID]otel.TraceID{}, map[otel.TraceID]int{}, int64(0)
	for _, s := range spans {
		home[s.SpanContext().SpanID()] = s.SpanContext().TraceID()
		sizes[s.SpanContext().TraceID()]++
	}
	for _, s := range spans {
		if s.Parent().IsValid() && home[s.Parent().SpanID()] != s.SpanContext().TraceID() || sizes[s.SpanContext().TraceID()] > 5000 {
			t.Fatalf("%s has no parent, or its trace is too large", s.Name())
		}
		for _, link := range s.Links() {
			if home[link.SpanContext.SpanID()] != link.SpanContext.TraceID() {
				t.Fatalf("a link of %s leads nowhere", s.Name())
			}
		}
		for _, a := range s.Attributes() {
			if a.Key == "omp.count" {
				counted += a.Value.AsInt64()
			}
		}
	}
	if len(home) != len(spans) || counted != int64(regions) {
		t.Fatalf("%d ids for %d spans; the summaries count %d regions", len(home), len(spans), counted)
	}
	return spans
}

func TestARunWithinTheLimitIsWhole(t *testing.T) {
	for _, r := range []run{
		{regions: 5000, kernels: 1, sites: 1200, step: 1000}, // more sites than summaries
		{regions: 2, kernels: 4999, sites: 1, step: 1000},    // a region larger than a trace
		{regions: 7100, sites: 1, step: 11e9},                // so many segments that they need pages
	} {
		if _, regions := r.emit(t, 10000); len(regions) != r.regions {
			t.Errorf("%+v: %d regions were sent", r, len(regions))
		}
	}
}

func TestLargeRegionsKeepTheirOperations(t *testing.T) {
	spans, _ := run{regions: 6, kernels: 1300, sites: 1, step: 1000}.emit(t, 0)
	apart := map[string]bool{}
	for _, s := range spans {
		for _, a := range s.Attributes() {
			if a.Key == "omp.parent.span_id" {
				apart[a.Value.AsString()] = true
			}
		}
	}
	if len(apart) != 1 {
		t.Errorf("%d regions are cut; only the one at the end of the overview should be", len(apart))
	}
}

func TestTheLimitIsSpentAcrossTheRun(t *testing.T) {
	r := run{regions: 200000, kernels: 1, sites: 1, step: 1000, slow: 123456}
	spans, regions := r.emit(t, 30000)
	if !slices.ContainsFunc(spans, func(s sdk.ReadOnlySpan) bool { return strings.HasPrefix(s.Name(), "slowest region") }) {
		t.Error("no note leads to the slowest region")
	}
	if n := 2 * len(regions); n > 30000 || n < 28000 || regions[0] != 0 || regions[len(regions)-1] != r.regions-1 || !slices.Contains(regions, r.slow) {
		t.Errorf("%d spans, from region %d to %d", n, regions[0], regions[len(regions)-1])
	}
	for i := 1; i < len(regions); i++ {
		if regions[i]-regions[i-1] > r.regions/2 {
			t.Errorf("nothing between regions %d and %d", regions[i-1], regions[i])
		}
	}
}

func TestAFullQueueAtExitPutsDetailAfterTheSummaries(t *testing.T) {
	const processAndParts = 4 // the summaries, the index and the first segment
	const whatToFix = 5       // that row, the missing exit, the two gaps, and that findings may be missing
	r := run{regions: 8000, kernels: 1, sites: 2, step: 1000}
	exiting := make(chan struct{})
	close(exiting)
	sorted := func(spans []sdk.ReadOnlySpan) (all []string) {
		for _, s := range spans {
			all = append(all, describe(s))
		}
		slices.Sort(all)
		return all
	}
	for _, limit := range []int{0, 12000} {
		j, err := pipeline.Open(r.save(t), new(source.Modules), source.DWARFAlways)
		if err != nil {
			t.Fatal(err)
		}
		var later listQueue
		readInto(t, j, New(j.Process, Options{MaxSpans: limit}, &later))

		live := listQueue{capacity: 3000}
		e := New(j.Process, Options{MaxSpans: limit, Exiting: exiting}, &live)
		readInto(t, j, e)
		if len(live.first) != processAndParts+whatToFix+r.sites || len(live.spans) > live.capacity+largestSegment {
			t.Fatalf("limit %d: %d spans went first, and %d were queued", limit, len(live.first), len(live.spans))
		}
		readInto(t, j, e.Rest(j.Process))
		if !slices.Equal(sorted(append(live.first, live.spans...)), sorted(later.spans)) {
			t.Errorf("limit %d: two readings gave %d spans, which are not the %d of one", limit, len(live.first)+len(live.spans), len(later.spans))
		}
		j.Close()
	}
}

func TestALimitChangesNoSpan(t *testing.T) {
	r := run{regions: 6000, kernels: 1, sites: 2, step: 1000}
	all, _ := r.emit(t, 0)
	known := map[otel.SpanID]string{}
	for _, s := range all {
		known[s.SpanContext().SpanID()] = describe(s)
	}
	for _, limit := range []int{10, 7000} {
		some, regions := r.emit(t, limit)
		changed := slices.DeleteFunc(some, func(s sdk.ReadOnlySpan) bool { return known[s.SpanContext().SpanID()] == describe(s) })
		if len(changed) != 2 || known[changed[0].SpanContext().SpanID()]+known[changed[1].SpanContext().SpanID()] != "" || 2*len(regions) > limit {
			t.Errorf("with a limit of %d, %d spans are new; only the note on what was left out should be, with its way back", limit, len(changed))
		}
	}
}
