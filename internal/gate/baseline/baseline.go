// Package baseline reduces a run to what repeats from one run to the next, and
// reads and writes that as a file for committing. It imports model and analysis.
package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"omptel/internal/source"
)

// Schema is the newest version of the file. docs/ci.md describes it.
const Schema = 1

// Metric names something that is counted, in baselines, configs and flags alike.
type Metric string

// The metrics.
const (
	Kernels    Metric = "kernels"
	Allocs     Metric = "allocs"
	AllocBytes Metric = "alloc_bytes"
	H2DCopies  Metric = "h2d_copies"
	H2DBytes   Metric = "h2d_bytes"
	D2HCopies  Metric = "d2h_copies"
	D2HBytes   Metric = "d2h_bytes"
	D2DCopies  Metric = "d2d_copies"
	D2DBytes   Metric = "d2d_bytes"
	Memsets    Metric = "memsets"

	// PeakBytes is of a program. At a site it is what that held at the peak.
	PeakBytes Metric = "peak_bytes"
)

// SiteMetrics are those that are compared site by site.
var SiteMetrics = []Metric{Kernels, H2DCopies, H2DBytes, D2HCopies, D2HBytes, D2DCopies, D2DBytes, Allocs, AllocBytes, Memsets}

// IsBytes reports whether the metric is a size.
func (m Metric) IsBytes() bool { return strings.HasSuffix(string(m), "bytes") }

// Counts leaves out what is zero.
type Counts map[Metric]uint64

func (c Counts) add(other Counts) {
	for metric, n := range other {
		if n > 0 {
			c[metric] += n
		}
	}
}

// Baseline is a run without its addresses, ids, times and absolute paths.
type Baseline struct {
	Schema    int  `json:"omptel_baseline"`
	Processes int  `json:"processes"`
	Paused    bool `json:"paused,omitempty"` // it covers only windows of the run
	// Peaks has each program's highest use of one device's memory, without the
	// memory of regions that may overlap. Overlapping says that there is such memory.
	Peaks       map[string]uint64 `json:"peak_bytes"`
	Overlapping bool              `json:"peak_is_partial,omitempty"`
	// CopySizes has the largest sizes copied in each direction, where regions may overlap.
	CopySizes map[Metric][]uint64 `json:"copy_sizes,omitempty"`
	Sites     []*Site             `json:"sites"`
	Times     []int64             `json:"times_ns,omitempty"` // of each repetition's longest process

	// Observed says that this comes from a trace, so that the Seen fields are set.
	Observed bool   `json:"-"`
	SeenPeak uint64 `json:"-"`
	// SeenOnlyGPUs says that no device was the host plugin's.
	SeenOnlyGPUs bool `json:"-"`
}

// Site is a place and a kind of construct.
type Site struct {
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	Kind     string `json:"kind"`
	Count    uint64 `json:"count"`
	// Scheduled says that its copies and allocations depend on the schedule. Work leaves them out.
	Scheduled bool    `json:"depends_on_schedule,omitempty"`
	Work      Counts  `json:"work"`
	Times     []int64 `json:"times_ns,omitempty"` // in each repetition

	Seen      Counts              `json:"-"` // all that it did, the most in any repetition
	SeenSizes map[Metric][]uint64 `json:"-"`
}

// Label is the function and the place.
func (s *Site) Label() string {
	place := s.File
	if s.Line > 0 && s.File != "" {
		place = fmt.Sprintf("%s:%d", s.File, s.Line)
	} else if s.Line > 0 {
		place = fmt.Sprintf("line %d", s.Line)
	}
	return cmp.Or(strings.TrimSpace(source.ShortName(s.Function)+" "+place), "an unknown site")
}

// CompareSites is the order of the file.
func CompareSites(a, b *Site) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Kind, b.Kind))
}

func (s *Site) markScheduled() {
	s.Scheduled = true
	maps.DeleteFunc(s.Work, func(m Metric, _ uint64) bool { return m != Kernels })
}
