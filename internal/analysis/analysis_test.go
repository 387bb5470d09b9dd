package analysis

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// setup allocates and fills 1,000 bytes, and solve runs a kernel. Nothing frees them.
const program = `
	source 2 a.c:10 setup
	source 4 a.c:20 solve
	0 device begin device=0 "generic-64bit"
	100 target begin id=1 kind=2 site=2 task=1
	110 data_op begin id=2 optype=1 region=1 bytes=1000 src=0xa000 src_device=-1
	120 data_op end id=2 optype=1 dest=0xd000
	130 data_op begin id=3 optype=2 region=1 bytes=1000 src=0xa000 src_device=-1 dest=0xd000
	150 data_op end id=3 optype=2
	160 target end id=1 kind=2
	200 target begin id=4 kind=1 site=4 task=1
	210 submit begin id=5 region=4
	280 submit end id=5
	290 target end id=4 kind=1
	300 state state=1
	300 state state=3`

// Spans that are left out still count for the peak, and a kernel that is left out has still used the memory.
func TestFilter(t *testing.T) {
	type outcome struct {
		Rows, Findings []string
		Busy           int64
		Peak           uint64
	}
	setup := outcome{[]string{"enter data setup a.c:10"}, []string{"leak"}, 20, 1000}
	solve := outcome{[]string{"target solve a.c:20"}, nil, 70, 1000}
	for name, test := range map[string]struct {
		filter model.Filter
		want   outcome
	}{
		"none":                      {model.Filter{}, outcome{append(setup.Rows, solve.Rows...), setup.Findings, 90, 1000}},
		"by function":               {model.Filter{Sites: []string{"setup"}}, setup},
		"by line":                   {model.Filter{Sites: []string{"a.c:20"}}, solve},
		"until the middle of setup": {model.Filter{To: 115}, setup},
		"from the middle of setup":  {model.Filter{From: 115}, solve},
	} {
		t.Run(name, func(t *testing.T) {
			a := New(test.filter)
			result := pipelinetest.Read(t, program, a.Add)
			got := outcome{Peak: a.Memory.Devices()[0].Peak}
			for _, row := range a.Totals.Rows {
				got.Rows = append(got.Rows, row.Key.Name())
			}
			for _, f := range a.Findings.Finish(result) {
				got.Findings = append(got.Findings, f.Kind.String())
			}
			for _, usage := range a.Activity.Devices() {
				got.Busy += usage.Busy
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
