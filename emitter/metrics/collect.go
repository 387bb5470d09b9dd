package metrics

import (
	"math"
	"time"

	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"omptel/internal/analysis/totals"
	"omptel/internal/version"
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
	addSum(c, "omp.kernels", "{kernel}", "Kernels launched", counter, &m.kernels, func(w *totals.Work) int64 { return signed(w.Kernels.Count) })
	addSum(c, "omp.copies", "{copy}", "Copies to, from and between devices", counter, &m.copies, func(w *totals.Work) int64 { return signed(w.Copies().Count) })
	addSum(c, "omp.copy.io", "By", "Bytes copied", counter, &m.copies, func(w *totals.Work) int64 { return signed(w.Copies().Bytes) })
	c.addHistogram("omp.region.duration", "s", "Times of target regions", &m.regions)
	addSum(c, "omp.device.busy.time", "s", "Time in which a device ran a kernel, a copy or a memset", counter, &m.busy, func(ns *uint64) float64 { return seconds(signed(*ns)) })
	addSum(c, "omp.device.memory.usage", "By", "Device memory in use", upDownCounter, &m.inUse, func(bytes *uint64) int64 { return signed(*bytes) })

	c.add("omptel.events.lost", "{event}", "Events that the other metrics lack, as when recording has stopped", metricdata.Sum[int64]{
		Temporality: metricdata.CumulativeTemporality, IsMonotonic: true,
		DataPoints: []metricdata.DataPoint[int64]{{StartTime: c.start, Time: c.now, Value: signed(lost)}},
	})
	c.add("omptel.read.lag", "s", "How far the reading of the journal is behind the program", metricdata.Gauge[float64]{
		DataPoints: []metricdata.DataPoint[float64]{{StartTime: c.start, Time: c.now, Value: seconds(max(0, m.recording.Now()-m.counted))}},
	})
	return []metricdata.ScopeMetrics{{Scope: instrumentation.Scope{Name: "omptel", Version: version.Version}, Metrics: c.metrics}}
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

// Whether a sum is monotonic.
const counter, upDownCounter = true, false

func (c *collection) add(name, unit, description string, data metricdata.Aggregation) {
	c.metrics = append(c.metrics, metricdata.Metrics{Name: name, Unit: unit, Description: description, Data: data})
}

func addSum[T any, N int64 | float64](c *collection, name, unit, description string, monotonic bool, t *table[T], value func(*T) N) {
	sum := metricdata.Sum[N]{Temporality: metricdata.CumulativeTemporality, IsMonotonic: monotonic}
	for _, s := range t.all {
		sum.DataPoints = append(sum.DataPoints, metricdata.DataPoint[N]{Attributes: s.attributes, StartTime: c.start, Time: c.now, Value: value(&s.value)})
	}
	if len(t.all) > 0 {
		c.add(name, unit, description, sum)
	}
}

func (c *collection) addHistogram(name, unit, description string, t *table[durations]) {
	histogram := metricdata.ExponentialHistogram[float64]{Temporality: metricdata.CumulativeTemporality}
	for _, s := range t.all {
		point := s.value.point()
		point.Attributes, point.StartTime, point.Time, point.Exemplars = s.attributes, c.start, c.now, s.value.exemplar.list(c.start)
		histogram.DataPoints = append(histogram.DataPoints, point)
	}
	if len(t.all) > 0 {
		c.add(name, unit, description, histogram)
	}
}
