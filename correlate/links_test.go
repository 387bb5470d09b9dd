package correlate_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/journal"
	"omptel/internal/pipeline/pipelinetest"
)

// deferred is a nowait region at a time, with one depend item.
func deferred(time int, item string) string {
	return fmt.Sprintf(`
		%[1]d task id=%[2]d parent=1 flags=0xc
		%[1]d depend task=%[2]d %[3]s
		%[1]d target beginend kind=1 task=%[2]d`, time, journal.TargetTaskBit+time, item)
}

func TestDependLinks(t *testing.T) {
	const in, out, mutex, otherOut, all = "address=8 type=1", "address=8 type=2", "address=8 type=4", "address=16 type=2", "type=34"
	for name, c := range map[string]struct {
		items []string
		want  [][]uint64
	}{
		"writers form a chain":      {[]string{out, out, out}, [][]uint64{nil, {1}, {2}}},
		"readers are side by side":  {[]string{out, in, in, out}, [][]uint64{nil, {1}, {1}, {2, 3}}},
		"and so is a mutexinoutset": {[]string{in, mutex, mutex, in}, [][]uint64{nil, {1}, {1}, {2, 3}}},
		"omp_all_memory joins all":  {[]string{out, otherOut, all, in}, [][]uint64{nil, nil, {1, 2}, {3}}},
	} {
		text := ""
		for i, item := range c.items {
			text += deferred(i+1, item)
		}
		var got [][]uint64
		spans, _ := pipelinetest.Spans(t, text)
		for _, s := range spans {
			got = append(got, s.Links)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	check(t, []testCase{
		{"through a host task", deferred(1, out) + `
			2 task id=7 parent=1 flags=4
			2 depend task=7 address=8 type=1
			2 depend task=7 address=16 type=2` + deferred(3, otherOut) + `
			> 1 target 1-1 nowait
			> 2 target 3-3 after=[1] nowait`},
		{"only among siblings", deferred(1, out) + `
			2 task id=0x4000000000000002 parent=9 flags=0xc
			2 depend task=0x4000000000000002 address=8 type=2
			2 target beginend kind=1 task=0x4000000000000002
			> 1 target 1-1 nowait
			> 2 target 2-2 nowait`},
	})
}

func TestTargetDataPairing(t *testing.T) {
	check(t, []testCase{
		{"recursion closes the innermost first", `
			1 target beginend kind=2 site=2
			2 target beginend kind=2 site=2
			3 target beginend kind=3 site=2
			4 target beginend kind=3 site=2
			> 1 enter_data 1-1 line=2
			> 2 enter_data 2-2 line=2
			> 3 exit_data 3-3 line=2 closes=2
			> 4 exit_data 4-4 line=2 closes=1`},
		{"another line or thread is another construct", `
			1 target beginend kind=2 site=2
			2 target beginend kind=3 site=4
			3 thread=2 target beginend kind=3 site=2
			> 1 enter_data 1-1 line=2
			> 2 exit_data 2-2 line=4
			> 3 exit_data 3-3 line=2`},
	})
}
