package page

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/output/page/timeline"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/profile"
)

// The function's name is markup, and is in a finding, both tables and the timeline.
const program = `
	fact "executable=/bin/<img>"
	source 2 a.c:10 </script><img>
	0 device begin device=0 "generic-64bit"
	10 data_op begin id=1 optype=1 site=2 bytes=100 src_device=-1
	40 data_op end id=1 optype=1 dest=0xd000
	90 state state=1
	90 state state=3`

func TestPageOfThreeProcessesWithTwoTimelines(t *testing.T) {
	r := profile.New()
	var timelines []*timeline.Timeline
	for pid, start := range []int{5000, 2000, 3000} {
		spans, result := pipelinetest.Spans(t, fmt.Sprintf("fact \"pid=%d\"\nfact \"start=%d\"", pid+1, start)+program)
		a, line := analysis.New(model.Filter{}), timeline.New(result.Process, model.Filter{Late: int64(start - 2000)}, 2)
		for _, s := range spans {
			a.Add(s)
			line.Add(s)
		}
		r.Add(a, result)
		timelines = append(timelines, line)
	}
	r.Warnings = append(r.Warnings, "a warning about <img>")
	r.Finish()
	var out strings.Builder
	if err := Write(&out, r, timelines[:2], DefaultView, "omptel report x"); err != nil {
		t.Fatal(err)
	}
	page := out.String()
	for _, want := range []string{"&lt;/script&gt;&lt;img&gt;", ": 3 times, 300 B", `data-value="90">90 ns<`, "a warning about &lt;img&gt;", "shows 2 of 3 processes"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, not := range []string{"<img", "<link", " src="} {
		if strings.Contains(page, not) {
			t.Errorf("the page has %q", not)
		}
	}

	type placed struct {
		Name   string
		Offset int64
	}
	var data struct {
		Timelines []placed
	}
	_, script, _ := strings.Cut(page, "const data = ")
	if err := json.NewDecoder(strings.NewReader(script)).Decode(&data); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]placed{{"<img> (pid 1)", 3000}, {"<img> (pid 2)", 0}}, data.Timelines); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
