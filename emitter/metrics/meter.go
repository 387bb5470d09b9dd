// Package metrics turns a running process's spans into OpenTelemetry metrics. A Meter
// adds them up with the report's own analyses, and an Exporter has the SDK send its
// values at an interval. docs/metrics.md is their reference. The package imports
// emitter, its transport, model and analysis.
package metrics

import (
	"sync"
	"time"

	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// Recording tells a Meter about the journal that its spans come from. Any goroutine may call the functions.
type Recording struct {
	Now        func() int64  // the journal's clock
	LostEvents func() uint64 // that the recorder could not keep
}

// Meter holds one process's values. Its memory depends on the number of sites and
// devices, and not on the length of the run. It is safe for concurrent use, and
// none of its methods waits for the network.
type Meter struct {
	process   *model.Process
	recording Recording

	mu              sync.Mutex
	kernels, copies table[totals.Work]
	regions         table[durations]
	activity        ledger.Activity
	memory          ledger.Memory
	busy, inUse     table[uint64] // filled from those two at each collection
	candidates      map[origin]exemplar
	counted         int64 // the journal's time up to which it has been read
	collected       time.Time
}

// NewMeter returns a meter whose values are all zero.
func NewMeter(p *model.Process, recording Recording) *Meter {
	return &Meter{process: p, recording: recording, candidates: map[origin]exemplar{}}
}

// Add is a model.Sink for correlate.Correlator's Preview. It counts a span without waiting
// for its device's times, which a busy GPU may keep for minutes.
func (m *Meter) Add(s *model.Span) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.counted = max(m.counted, s.End)
	m.memory.Add(s)
	if !s.Counts() {
		return
	}
	from := origin{s.Key, s.Device, s.Direction}
	switch {
	case s.Direction != model.NoDirection:
		m.copies.at(from).Count(s)
	case s.Kind == model.Kernel:
		m.kernels.at(from).Count(s)
	case s.Kind.IsRegion():
		m.regions.at(from).add(s)
	}
}

// AddTimed is a model.Sink for the same spans once they have their device's times. Only the busy time needs those.
func (m *Meter) AddTimed(s *model.Span) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.activity.Add(s)
}

// CaughtUp says that the journal has been read up to a time.
func (m *Meter) CaughtUp(until int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.counted = max(m.counted, until)
}
