package pprof

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"omptel/internal/pipeline/pipelinetest"
)

const header = `
	source 2 a.c:10 f
	source 4 a.c:20 main
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "sm_90"
`

func TestSamples(t *testing.T) {
	// By stack, innermost first: nanoseconds, bytes copied, bytes allocated and spans.
	type samples = map[string][]int64
	const update = "10 target begin id=1 kind=4 site=2\n40 target end id=1 kind=4\n"
	for name, test := range map[string]struct {
		journals []string
		want     samples
	}{
		"a region has the time that its operations leave": {[]string{`
			100 target begin id=1 kind=1 site=2
			110 data_op begin id=2 optype=1 region=1 bytes=800 src_device=-1
			115 data_op end id=2 optype=1 dest=0xd000
			120 data_op begin id=3 optype=2 region=1 bytes=500 src_device=-1
			140 data_op end id=3 optype=2
			150 submit begin id=4 region=1
			190 submit end id=4
			200 target end id=1 kind=1`}, samples{
			"alloc < target f a.c:10":          {5, 0, 800, 1},
			"copy to device < target f a.c:10": {20, 500, 0, 1},
			"kernel f < target f a.c:10":       {40, 0, 0, 1},
			"target f a.c:10":                  {35, 0, 0, 1},
		}},
		"ranges are the outermost frames": {[]string{`
			1 range begin id=0x4000000001 step=push "solve"
			2 range begin id=0x4000000002 step=push within=0x4000000001 "step"
			3 range step=enter within=0x4000000002
			` + update + `
			50 range step=enter within=0x4000000001
			60 target begin id=2 kind=4 site=2
			65 target end id=2 kind=4`}, samples{
			"update f a.c:10 < step < solve": {30, 0, 0, 1},
			"update f a.c:10 < solve":        {5, 0, 0, 1},
		}},
		"a launch is called one": {[]string{`
			100 target begin id=1 kind=1 site=2 device=1
			110 submit begin id=2 region=1
			115 submit end id=2
			200 target end id=1 kind=1`}, samples{
			"launch of kernel f < target f a.c:10": {5, 0, 0, 1},
			"target f a.c:10":                      {95, 0, 0, 1},
		}},
		"a failed allocation has no bytes": {[]string{`
			10 data_op begin id=1 optype=1 site=2 bytes=800 src_device=-1
			15 data_op end id=1 optype=1 dest=0`}, samples{"alloc f a.c:10": {5, 0, 0, 1}}},
		"processes add up": {[]string{update, update}, samples{"update f a.c:10": {60, 0, 0, 2}}},
		"a cut stack says so": {[]string{`5 stack cut=1 "\x02\x00\x00\x00"` + "\n" + update}, samples{
			"update f a.c:10 < f < (outer calls unknown)": {30, 0, 0, 1},
		}},
		"stacks are apart": {[]string{update, `5 stack "\x02\x00\x00\x00\x04\x00\x00\x00"` + "\n" + update}, samples{
			"update f a.c:10":            {30, 0, 0, 1},
			"update f a.c:10 < f < main": {30, 0, 0, 1},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			w := New(&out)
			for _, journal := range test.journals {
				j := pipelinetest.Open(t, header+journal)
				if _, err := j.Read(t.Context(), w.Process(j.Process)); err != nil {
					t.Fatal(err)
				}
			}
			if err := w.Close(); err != nil {
				t.Fatal(err)
			}
			p, err := profile.Parse(&out)
			if err != nil {
				t.Fatal(err)
			}
			got := samples{}
			for _, sample := range p.Sample {
				var names []string
				for _, location := range sample.Location {
					names = append(names, location.Line[0].Function.Name)
				}
				got[strings.Join(names, " < ")] = sample.Value
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
