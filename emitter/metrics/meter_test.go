package metrics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/analysis/ledger"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

func newProcess(facts ...string) *model.Process {
	return model.NewProcess("", journal.Facts(append(facts, "pid=7", "host=node", "start=1700000000000000000")))
}

func newMeter() *Meter {
	return NewMeter(newProcess(), Recording{Now: func() int64 { return 9e9 }, LostEvents: func() uint64 { return 3 }})
}

func keyAt(function string, line int) *model.Key {
	return &model.Key{Kind: model.Target, Index: line, Site: &source.Site{Frame: source.Frame{File: "a.c", Line: line, Function: function}}}
}

func span(kind model.Kind, key *model.Key, device int32, start, end int64) *model.Span {
	return &model.Span{
		ID: uint64(end), Kind: kind, Key: key, Device: device, SourceDevice: model.NoDevice, Start: start, End: end,
		Detail: &model.Detail{},
	}
}

func collected[T metricdata.Aggregation](m *Meter, name string) (data T) {
	for _, metric := range m.collect()[0].Metrics {
		if metric.Name == name {
			return metric.Data.(T)
		}
	}
	return data
}

func regionPoints(m *Meter) []metricdata.ExponentialHistogramDataPoint[float64] {
	return collected[metricdata.ExponentialHistogram[float64]](m, "omp.region.duration").DataPoints
}

func TestSeriesAreBoundedAndStayWhereTheyAre(t *testing.T) {
	const sites = 3 * maxSeries
	m := newMeter()
	for round := range int64(2) {
		for i := range sites {
			if round == 1 {
				i = sites - 1 - i // those of the overflow come first now
			}
			s := span(model.Kernel, keyAt("f\xff"+strings.Repeat("é", 300), i+1), int32(i), 0, 1000)
			m.Add(s)
			m.AddTimed(s)
		}
		points := collected[metricdata.Sum[int64]](m, "omp.kernels").DataPoints
		overflow := points[len(points)-1]
		if len(points) != maxSeries+1 || overflow.Value != (round+1)*(sites-maxSeries) || overflow.Attributes.Encoded(attribute.DefaultEncoder()) != "otel.metric.overflow=true" {
			t.Fatalf("%d series, and the last is %v", len(points), overflow)
		}
		for i, p := range points[:maxSeries] {
			line, _ := p.Attributes.Value("code.line.number")
			name, _ := p.Attributes.Value("code.function.name")
			if p.Value != round+1 || line.AsInt64() != int64(i+1) || !utf8.ValidString(name.AsString()) || utf8.RuneCountInString(name.AsString()) != longestString {
				t.Fatalf("series %d is %v", i, p)
			}
		}
		busy := collected[metricdata.Sum[float64]](m, "omp.device.busy.time").DataPoints
		if len(busy) != maxSeries+1 || busy[maxSeries].Value != seconds(1000*(sites-maxSeries)) {
			t.Fatalf("%d series of busy time, and the last is %v", len(busy), busy[len(busy)-1])
		}
	}
}

func TestSitesThatLookAlikeShareASeries(t *testing.T) {
	m, long := newMeter(), strings.Repeat("x", longestString)
	for _, middle := range []string{"int", "float"} {
		m.Add(span(model.Kernel, keyAt(long+middle+long, 1), 0, 0, 1))
	}
	if points := collected[metricdata.Sum[int64]](m, "omp.kernels").DataPoints; len(points) != 1 || points[0].Value != 2 {
		t.Errorf("got %v", points)
	}
}

func TestEachRegionIsInItsBucket(t *testing.T) {
	m, key := newMeter(), keyAt("f", 1)
	times, sum := []int64{1e9, 1e9 + 1, 5e8, 1, 12345, 40 * 24 * 3600e9}, int64(0)
	for _, took := range times {
		m.Add(span(model.Target, key, 0, 0, took))
		sum += took
	}
	unfinished := span(model.Target, key, 0, 0, 7e9)
	unfinished.Flags = model.Unfinished
	m.Add(unfinished)

	p := regionPoints(m)[0]
	if longest, _ := p.Max.Value(); p.Count != 7 || p.ZeroCount != 1 || p.Sum != seconds(sum) || longest != 40*24*3600 {
		t.Errorf("got %+v", p)
	}
	bound := func(bucket int) float64 { return math.Exp2(float64(bucket+int(p.PositiveBucket.Offset)) / 4) }
	slices.Sort(times)
	for bucket, count := range p.PositiveBucket.Counts {
		for range count {
			if took := seconds(times[0]); took <= bound(bucket) || took > bound(bucket+1) {
				t.Errorf("%v s is in the bucket from %v to %v", took, bound(bucket), bound(bucket+1))
			}
			times = times[1:]
		}
	}
	if len(times) > 0 {
		t.Errorf("%v are in no bucket", times)
	}
}

func TestBusyTimeRisesToThatOfTheReport(t *testing.T) {
	m, key, random := newMeter(), keyAt("f", 1), rand.New(rand.NewPCG(1, 2))
	var report ledger.Activity
	last := 0.0
	for i := range int64(20000) { // enough for the ledger to sum up the past several times
		s := span(model.Kernel, key, 0, 100*i-random.Int64N(150), 100*i)
		settled := &model.Span{Kind: model.Settled, Detail: &model.Detail{Watermark: &model.Watermark{Settled: 100*i - 150}}}
		m.AddTimed(s)
		m.AddTimed(settled)
		if i%1500 == 10 {
			now := collected[metricdata.Sum[float64]](m, "omp.device.busy.time").DataPoints[0].Value
			if now <= last {
				t.Fatalf("it went from %v to %v", last, now)
			}
			last = now
		}
		report.Add(s)
	}
	launch := span(model.Kernel, key, 1, 0, 1e9)
	launch.Flags = model.Enqueued
	m.AddTimed(launch)
	for _, usage := range report.Devices() {
		if got := collected[metricdata.Sum[float64]](m, "omp.device.busy.time").DataPoints; len(got) != 1 || got[0].Value != seconds(usage.Busy) {
			t.Errorf("got %v, and the report has %d ns on one device", got, usage.Busy)
		}
	}
}

func TestLossesAndLag(t *testing.T) {
	m := newMeter()
	m.CaughtUp(2e9)
	lost, lag := collected[metricdata.Sum[int64]](m, "omptel.events.lost").DataPoints[0], collected[metricdata.Gauge[float64]](m, "omptel.read.lag").DataPoints[0]
	if lost.Value != 3 || lag.Value != 7 || lag.Time.UnixMilli() <= lost.Time.UnixMilli() {
		t.Errorf("got %v and then %v", lost, lag)
	}
}

type batchQueue struct{ batch otlp.Batch }

func (q *batchQueue) Send(batch otlp.Batch)            { q.batch = batch }
func (q *batchQueue) SendFirst(batch otlp.Batch)       { q.batch = batch }
func (q *batchQueue) WaitForRoom(<-chan struct{}) bool { return true }

func TestExemplarsAreAcceptedCountedAndInOrder(t *testing.T) {
	m, queue, key := newMeter(), new(batchQueue), keyAt("f", 1)
	traces := emitter.New(m.process, emitter.Options{}, queue)
	region := func(start, end int64) *model.Span { return span(model.Target, key, 0, start*1e6, end*1e6) }
	send := func(regions ...*model.Span) (accept func()) {
		for _, s := range regions {
			traces.Add(s)
		}
		traces.CaughtUp(0)
		return m.WatchBatch(queue.batch)
	}
	expect := func(when, want string) {
		t.Helper()
		got := ""
		for _, e := range regionPoints(m)[0].Exemplars {
			got += fmt.Sprint(e.Value, " s until ", e.Time.Sub(m.process.Start))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	m.Add(region(0, 1))
	accept := send(region(0, 1), region(1, 6), region(6, 8))
	expect("before the batch is accepted", "")
	accept()
	expect("before the region is counted", "")
	m.Add(region(1, 6))
	expect("after both", "0.005 s until 6ms")
	expect("with nothing new", "0.005 s until 6ms")

	acceptOlder, acceptNewer := send(region(10, 50)), send(region(50, 52))
	m.CaughtUp(1e9)
	acceptNewer()
	expect("with a newer one", "0.002 s until 52ms")
	acceptOlder()
	expect("with an older one", "0.002 s until 52ms")
}

func TestEachProcessIsItsOwnInstance(t *testing.T) {
	seen := map[string]bool{}
	for want, facts := range map[string][]string{
		"node-7-":          nil,
		"node-":            {"origin_nonce=of another container"},
		"job-rank0-node-7": {"OTEL_RESOURCE_ATTRIBUTES=service.instance.id=job", "PMI_RANK=0"},
		"job-rank1-node-7": {"OTEL_RESOURCE_ATTRIBUTES=service.instance.id=job", "PMI_RANK=1"},
	} {
		id, _ := newResource(newProcess(facts...)).Set().Value("service.instance.id")
		if !strings.HasPrefix(id.AsString(), want) || seen[id.AsString()] {
			t.Errorf("%v: got %s after %v", facts, id.AsString(), seen)
		}
		seen[id.AsString()] = true
	}
}
