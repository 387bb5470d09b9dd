// Package profiletest makes profiles from journals in text, for the tests of profile and of its outputs.
package profiletest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/profile"
)

// Header begins every journal that Build reads.
const Header = `
	fact "executable=/bin/heat"
	fact "pid=7"
	source 2 a.c:10 setup
	source 4 a.c:20 solve
	variable 6 u
	0 device begin device=0 "generic-64bit"
`

// Setup takes 60 ns to allocate and fill 2 KiB, which nothing frees.
const Setup = `
	100 target begin id=1 kind=2 site=2
	110 data_op begin id=2 optype=1 region=1 bytes=2048 src=0xa000 src_device=-1 variable=6
	120 data_op end id=2 optype=1 dest=0xd000
	130 data_op begin id=3 optype=2 region=1 bytes=2048 src_device=-1
	150 data_op end id=3 optype=2
	160 target end id=1 kind=2
`

// Solve is a region that is all kernel.
func Solve(ns int) string {
	return fmt.Sprintf(`
		200 target begin id=4 kind=1 site=4
		200 submit begin id=5 region=4
		%[1]d submit end id=5
		%[1]d target end id=4 kind=1
	`, 200+ns)
}

// Exit is a clean one.
const Exit = "900 state state=1\n900 state state=3\n"

// Rank makes the process a rank of a job.
func Rank(n int) string { return fmt.Sprintf("fact \"PMI_RANK=%d\"\n", n) }

// CallSites adds a layer's pragma, its callers, and a second device.
const CallSites = `
	source 8 layer.h:5 layer::forall<X>
	source 10 a.c:30 step
	source 12 a.c:31 step
	source 14 a.c:50 main
	source 16 a.c:60 main omp_target_memcpy
	variable 18 v
	variable 20 table+64
	0 device begin device=1 "sm_90"
`

// Region is a kernel at a site, reached through the calls at other sites.
func Region(from, to int, site byte, callers ...byte) string {
	stack := ""
	if len(callers) > 0 {
		var numbers []byte
		for _, number := range append([]byte{site}, callers...) {
			numbers = append(numbers, number, 0, 0, 0)
		}
		stack = fmt.Sprintf("%d stack %q\n", from, numbers)
	}
	return stack + fmt.Sprintf(`
		%[1]d target begin id=%[1]d kind=1 site=%[3]d
		%[1]d submit begin id=1 region=%[1]d
		%[2]d submit end id=1
		%[2]d target end id=%[1]d kind=1
	`, from, to, site)
}

// Layered is a whole process, which reaches the layer's pragma through two calls.
var Layered = CallSites + Region(100, 110, 8, 10, 14) + Region(200, 250, 8, 12, 14) +
	Region(300, 350, 8, 12, 14) + Region(400, 401, 4, 14) + Exit

// Build returns the finished profile of some processes.
func Build(t *testing.T, filter model.Filter, journals ...string) *profile.Profile {
	r := profile.New()
	for _, journal := range journals {
		a := analysis.New(filter)
		r.Add(a, pipelinetest.Read(t, Header+journal, a.Add))
	}
	r.Finish()
	return r
}

// Expect fails the test unless the two are equal.
func Expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
