// Package baseline reduces a run to what repeats from one run to the next, and
// reads and writes that as a file for committing. It imports match, and the layers up to analysis.
package baseline

import (
	"strings"
)

// Schema is the newest version of the file. docs/json.md describes it.
const Schema = 2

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
var SiteMetrics = [...]Metric{
	Kernels, H2DCopies, H2DBytes, D2HCopies, D2HBytes, D2DCopies, D2DBytes, Allocs, AllocBytes, Memsets,
}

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

// Baseline is a run, or one test of it, without its addresses, ids, times and absolute paths.
type Baseline struct {
	Schema    int      `json:"omptel_baseline,omitempty"` // 0 in one of Tests
	Test      string   `json:"test,omitempty"`            // its name, if it has just one
	Wrappers  []string `json:"wrappers,omitempty"`        // whose work is kept by caller
	Processes int      `json:"processes"`
	Paused    bool     `json:"paused,omitempty"` // it covers only windows of the run
	// SharedMemory says that a device used the host's memory in place, so that map clauses show no work.
	SharedMemory bool `json:"shared_memory,omitempty"`
	// ExitStatuses is nil in a file of omptel 0.2.0 or older, which lacks Site.Placement and Site.Most too.
	ExitStatuses Exits `json:"exit_statuses,omitempty"`
	// Peaks has each program's highest use of one device's memory, without the
	// memory of regions that may overlap. Overlapping says that there is such memory.
	Peaks       map[string]uint64 `json:"peak_bytes"`
	Overlapping bool              `json:"peak_is_partial,omitempty"`
	// HidesMemsets says that a process ran on a runtime that reports no memsets.
	HidesMemsets bool `json:"memsets_unreported,omitempty"`
	// CopySizes has the largest sizes allocated, and copied in each direction, where regions may overlap.
	CopySizes map[Metric][]uint64 `json:"copy_sizes,omitempty"`
	// KernelsKnown says that the kernels of the executables and of Libraries could be listed.
	KernelsKnown bool     `json:"kernels_known,omitempty"`
	Libraries    []string `json:"libraries,omitempty"`
	Sites        []*Site  `json:"sites"`
	Unlaunched   []Kernel `json:"unlaunched_kernels,omitempty"` // by any test
	Times        []int64  `json:"times_ns,omitempty"`           // of each repetition's longest process
	// Tests divides the run by test, if it has several.
	Tests []*Baseline `json:"tests,omitempty"`

	// Observed says that this comes from a trace, so that the Seen fields are set.
	Observed bool   `json:"-"`
	SeenPeak uint64 `json:"-"`
	// MayShareMemory says that no process shows whether its device did so.
	MayShareMemory bool `json:"-"`
	// SeenOnlyGPUs says that no device was the host plugin's.
	SeenOnlyGPUs bool    `json:"-"`
	seenKernels  []*Site // all that the programs hold, as sites that never ran
}

// ByTest returns the tests by their names. A file of format 1 has none.
func (b *Baseline) ByTest() map[string]*Baseline {
	tests := map[string]*Baseline{}
	for _, test := range append([]*Baseline{b}, b.Tests...) {
		if test.Test != "" {
			tests[test.Test] = test
		}
	}
	return tests
}
