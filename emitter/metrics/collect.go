package metrics

import (
	"math"
	"time"

	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"omptel/internal/analysis/totals"
	"omptel/internal/version"
)

// definition is what a metric is, apart from its values.
type definition struct {
	name, unit, description string
	mayFall                 bool // it is no counter
}

var (
	kernelsMetric  = definition{name: "omp.kernels", unit: "{kernel}", description: "Kernels launched"}
	copiesMetric   = definition{name: "omp.copies", unit: "{copy}", description: "Copies to, from and between devices"}
	bytesMetric    = definition{name: "omp.copy.io", unit: "By", description: "Bytes copied"}
	durationMetric = definition{name: "omp.region.duration", unit: "s", description: "Times of target regions"}

	busyMetric = definition{
		name: "omp.device.busy.time", unit: "s",
		description: "Time in which a device ran a kernel, a copy or a memset",
	}
	memoryMetric = definition{
		name: "omp.device.memory.usage", unit: "By", mayFall: true,
		description: "Device memory in use",
	}
	lostMetric = definition{
		name: "omptel.events.lost", unit: "{event}",
		description: "Events that the other metrics lack, as when recording has stopped",
	}
	lagMetric = definition{
		name: "omptel.read.lag", unit: "s", mayFall: true,
		description: "How far the reading of the journal is behind the program",
	}
)

// collect returns a copy of the values of every series, whether or not they have changed.
func (m *Meter) collect() []metricdata.ScopeMetrics {
	lost := m.recording.LostEvents()
	m.mu.Lock()
	defer m.mu.Unlock()
	// Prometheus keeps milliseconds, and refuses a second value for the same one.
	if now := time.Now().Round(0); now.Sub(m.collected) >= time.Millisecond {
		m.collected = now
	} else {
		m.collected = m.collected.Add(time.Millisecond)
	}
	m.readLedger()
	m.chooseExemplars()

	c := &collection{start: m.process.Start, now: m.collected}
	addSum(c, kernelsMetric, &m.kernels, func(w *totals.Work) int64 { return signed(w.Kernels.Count) })
	addSum(c, copiesMetric, &m.copies, func(w *totals.Work) int64 { return signed(w.Copies().Count) })
	addSum(c, bytesMetric, &m.copies, func(w *totals.Work) int64 { return signed(w.Copies().Bytes) })
	c.addHistogram(durationMetric, &m.regions)
	addSum(c, busyMetric, &m.busy, func(ns *uint64) float64 { return seconds(signed(*ns)) })
	addSum(c, memoryMetric, &m.inUse, func(bytes *uint64) int64 { return signed(*bytes) })
	c.add(lostMetric, metricdata.Sum[int64]{
		Temporality: metricdata.CumulativeTemporality,
		IsMonotonic: true,
		DataPoints:  []metricdata.DataPoint[int64]{pointOf(c, signed(lost))},
	})
	lag := seconds(max(0, m.recording.Now()-m.counted))
	c.add(lagMetric, metricdata.Gauge[float64]{DataPoints: []metricdata.DataPoint[float64]{pointOf(c, lag)}})

	scope := instrumentation.Scope{Name: "omptel", Version: version.Version}
	return []metricdata.ScopeMetrics{{Scope: scope, Metrics: c.metrics}}
}

// readLedger brings the devices' series up to date. It adds, since devices may share the overflow series.
func (m *Meter) readLedger() {
	for _, t := range []*table[uint64]{&m.busy, &m.inUse} {
		for _, s := range t.all {
			s.value = 0
		}
	}
	for device, busy := range m.activity.BusySoFar() {
		*m.busy.at(origin{device: device}) += uint64(busy)
	}
	for _, memory := range m.memory.Devices() {
		*m.inUse.at(origin{device: memory.Device}) += memory.InUse
	}
}

func signed(n uint64) int64 { return int64(min(n, math.MaxInt64)) }

// collection is the metrics of one moment. A metric without any series is left out.
type collection struct {
	start, now time.Time
	metrics    []metricdata.Metrics
}

func (c *collection) add(d definition, data metricdata.Aggregation) {
	metric := metricdata.Metrics{Name: d.name, Unit: d.unit, Description: d.description, Data: data}
	c.metrics = append(c.metrics, metric)
}

func pointOf[N int64 | float64](c *collection, value N) metricdata.DataPoint[N] {
	return metricdata.DataPoint[N]{StartTime: c.start, Time: c.now, Value: value}
}

func addSum[T any, N int64 | float64](c *collection, d definition, t *table[T], value func(*T) N) {
	sum := metricdata.Sum[N]{Temporality: metricdata.CumulativeTemporality, IsMonotonic: !d.mayFall}
	for _, s := range t.all {
		point := pointOf(c, value(&s.value))
		point.Attributes = s.attributes
		sum.DataPoints = append(sum.DataPoints, point)
	}
	if len(t.all) > 0 {
		c.add(d, sum)
	}
}

func (c *collection) addHistogram(d definition, t *table[durations]) {
	histogram := metricdata.ExponentialHistogram[float64]{Temporality: metricdata.CumulativeTemporality}
	for _, s := range t.all {
		point := s.value.point()
		point.Attributes = s.attributes
		point.StartTime, point.Time = c.start, c.now
		point.Exemplars = s.value.exemplar.list(c.start)
		histogram.DataPoints = append(histogram.DataPoints, point)
	}
	if len(t.all) > 0 {
		c.add(d, histogram)
	}
}
