package cli

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"omptel/internal/journal/journaltest"
)

func TestAJournalThatVanishesIsAnError(t *testing.T) {
	inFixtures(t)
	a := &app{stdout: io.Discard, stderr: io.Discard}
	inputs, _, err := a.inputs(new(selection), "heat.omptel")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Remove("heat.omptel"); err != nil {
		t.Fatal(err)
	}
	errs := map[string]error{}
	_, errs["report"] = a.buildReport(t.Context(), inputs, needs{everyGrouping: true, timelines: true})
	for _, f := range exportFormats {
		if f.format.write != nil {
			errs[f.name] = f.format.write(t.Context(), io.Discard, export{app: a, inputs: inputs})
		}
	}
	for name, err := range errs {
		if err == nil || !strings.Contains(err.Error(), "heat.omptel") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBaselineRefusesAHiddenSpanThatNeverEnded(t *testing.T) {
	// With no device, the launch is the host's and is not shown.
	path := journaltest.SaveText(t, "1 register event=12 answer=5\n2 submit begin id=1")
	if _, stderr, status := run("baseline " + path); status != statusError || !strings.Contains(stderr, "1 span never ended") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestPerfettoStartsAtTheEarliestJournalAndSaysWhatItCut(t *testing.T) {
	var paths string
	for i, start := range []int64{900e9, 100e9} {
		paths += " " + journaltest.SaveText(t, fmt.Sprintf(`
			fact "OMPTEL_RUN_ID=one"
			fact "pid=%d"
			fact "PMI_RANK=%[1]d"
			fact "start=%d"
			1000 target beginend id=1 kind=1
			2000 target beginend id=2 kind=1
			3000 target beginend id=3 kind=1`, i, start))
	}
	stdout, stderr, _ := run("export -f perfetto --max-spans 1" + paths)
	if !strings.Contains(stdout, `"ts":1,`) || !strings.Contains(stdout, `"ts":800000001,`) || !strings.Contains(stderr, "left out 4 spans") {
		t.Errorf("%s%s", stdout, stderr)
	}
	if _, stderr, _ := run("export -f perfetto --max-spans 3" + paths); strings.Contains(stderr, "left out") {
		t.Error(stderr)
	}
}

func TestRecordsInAnyOrderCrashNoCommand(t *testing.T) {
	records := []string{
		`device begin device=0 "generic-64bit"`, `device begin device=1 "sm_90"`, "register event=12 answer=5",
		"target begin id=1 kind=1 site=2", "target begin id=2 kind=2 device=1", "target end id=1 kind=1", "target end id=2 kind=2",
		"submit begin id=3 region=1", "submit end id=3", "data_op begin id=4 optype=1 bytes=99 src_device=-1 region=1",
		"data_op end id=4 optype=1 dest=0xd0", "data_op beginend optype=4 src=0xd0", "data_op beginend optype=1 bytes=9 dest_device=-1",
		"data_op begin id=5 optype=2 bytes=9 src_device=-1 hashed=1", "data_op end id=5 optype=2", "content id=5 hash=1",
		"control command=2", "control command=1", "state state=1", "state state=3", "task id=8 parent=1 flags=8",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 60 {
		text := "source 2 a.c:1 f\n"
		for i := range n / 2 {
			text += fmt.Sprintf("%d thread=%d %s\n", 10*i+1, random.IntN(2), records[random.IntN(len(records))])
		}
		path := journaltest.SaveText(t, text)
		for _, command := range []string{
			"report", "report -f html", "report -f markdown --site absent", "report -f html --from 1h", "dump", "baseline --timings",
			"diff " + path, "export -f perfetto", "export -f pprof", "export -f otlp-json --max-spans 1",
		} {
			mayRefuse := strings.HasPrefix(command, "baseline") || strings.HasPrefix(command, "diff")
			if _, stderr, status := run(command + " " + path); status != 0 && (!mayRefuse || stderr == "") {
				t.Fatalf("%s: status %d: %s\n%s", command, status, stderr, text)
			}
		}
	}
}
