package correlate_test

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

func TestRanges(t *testing.T) {
	const deferred = `
		1 thread=1 range begin id=0x4000000001 step=push "step"
		2 thread=1 range step=enter within=0x4000000001
		3 thread=1 task id=0x4000000000000005 flags=8
		4 thread=1 range end id=0x4000000001 step=push
		5 thread=2 target begin id=7 kind=1 site=2 task=0x4000000000000005
		6 thread=2 target end id=7 kind=1`
	check(t, []testCase{
		{"a range follows its nowait region, and keeps its own end", gpu + deferred + `
			9 thread=2 switch prior=0x4000000000000005 status=1
			> 3 target 5-9 in=2 line=2 nowait
			> 2 range 1-4 device=-1 range=step`},
		{"a host task may offload after that", hostPlugin + `
			1 thread=1 range begin id=0x4000000001 step=push "step"
			2 thread=1 range end id=0x4000000001 step=push
			3 thread=2 range step=inherit within=0xc000000001 task=0x10000000001
			4 thread=3 range step=enter within=0x10000000001
			5 thread=3 target beginend id=7 kind=1 site=2
			> 2 range 1-2 device=-1 range=step empty
			> 3 target 5-5 in=2 line=2 late`},
		{"another thread's clock may put the end first", `
			1 thread=2 range end id=0x4000000001 step=start
			2 thread=1 range begin id=0x4000000001 step=start "a"
			9 thread=1 join
			> 1 range 2-2 device=-1 range=a empty`},
		{"the next step does not lie in a request of the last one", `
			1 range begin id=0x4000000001 step=push "solve"
			2 range begin id=0x4000000002 step=push within=0x4000000001 "step"
			3 range begin id=0x4000000003 step=start within=0x4000000002 "request"
			4 range end id=0x4000000002 step=push
			5 range begin id=0x4000000004 step=push within=0x4000000003 "step"
			6 range end id=0x4000000004 step=push
			7 range end id=0x4000000003 step=start
			8 range end id=0x4000000001 step=push
			> 4 range 5-6 in=1 device=-1 range=solve/step empty
			> 3 range 3-7 in=2 device=-1 range=solve/step/request empty
			> 2 range 2-4 in=1 device=-1 range=solve/step empty crossing
			> 1 range 1-8 device=-1 range=solve empty`},
		{"started ranges that relay each other do not nest without end", `
			1 range begin id=0x4000000001 step=start "a"
			2 range begin id=0x4000000002 step=start within=0x4000000001 "b"
			3 range end id=0x4000000001 step=start
			4 range begin id=0x4000000003 step=start within=0x4000000002 "c"
			5 range end id=0x4000000002 step=start
			6 range end id=0x4000000003 step=start
			> 2 range 2-5 in=1 device=-1 range=a/b empty crossing
			> 1 range 1-3 device=-1 range=a empty crossing
			> 3 range 4-6 device=-1 range=c empty`},
	})
}

func TestOpenRangesAreBounded(t *testing.T) {
	const ranges = 40000
	var journal strings.Builder
	for i := range ranges {
		fmt.Fprintf(&journal, "%d range begin id=%#x step=start \"leak\"\n", i, 1<<38+i)
	}
	early := 0
	result := pipelinetest.Read(t, journal.String(), func(s *model.Span) {
		if s.Kind == model.NamedRange && s.End < ranges-1 {
			early++
		}
	})
	if r := result.Ranges; early == 0 || r.Excess != uint64(early) || r.Excess+r.Unended != ranges || result.Unfinished != 0 {
		t.Errorf("%d were handed on before the end; %+v; %d unfinished", early, r, result.Unfinished)
	}
}
