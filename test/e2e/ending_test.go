package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	h "omptel/test/harness"
)

const stormSource = "test/e2e/testdata/storm.c"

func TestACrashNamesItsSignalAndPlace(t *testing.T) {
	t.Parallel()
	storm := h.Build(t, stormSource)
	crash := fmt.Sprint("ended by SIGSEGV in the kernel at storm.c:", h.LineOf(t, h.Read(t, h.Path(stormSource)), "// the last"))
	for name, test := range map[string]struct {
		before, program []string
		want            string
		signals         int // only the process that omptel run started has one, and never its child
	}{
		"by itself":     {nil, []string{storm}, crash, 1},
		"after an exec": {nil, []string{"sh", "-c", "exec " + storm}, crash, 1},
		"as one rank":   {[]string{"env", "PMI_RANK=1", "PMI_SIZE=2"}, []string{storm}, crash, 1},
		"in a script":   {nil, []string{"sh", "-c", storm + "; exit $?"}, "sh, exited with status 139, which often means", 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			ran := h.Run(t, dir, append(append(test.before, h.Omptel, "run", "--"), test.program...)...)
			outputs := []string{h.Must(t, dir, h.Omptel, "report", "omptel-traces").Stdout}
			if test.before == nil { // a rank prints no report
				outputs = append(outputs, ran.Stderr)
			}
			for _, out := range outputs {
				h.Contains(t, strings.Join(strings.Fields(out), " "), test.want)
			}
			json := h.Must(t, dir, h.Omptel, "report", "omptel-traces", "-f", "json").Stdout
			if strings.Count(json, `"signal": "SIGSEGV"`) != test.signals || strings.Count(json, `"ending"`) != 2 {
				t.Errorf("want %d signals in the endings of 2 processes:\n%s", test.signals, json)
			}
			if name == "by itself" {
				h.Contains(t, h.Must(t, dir, h.Omptel, "report", "omptel-traces", "-f", "html").Stdout, "ended by SIGSEGV in the kernel at")
				h.Contains(t, h.Must(t, dir, h.Omptel, "dump", "omptel-traces").Stdout, crash, "unfinished=true")
				h.Contains(t, h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "perfetto").Stdout, crash, `"ph":"B","name":"kernel main (unfinished)"`)
			}
		})
	}
}

func TestALiveProcessIsStillRunning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cmd := h.Command(t, dir, h.Traced(h.Build(t, stormSource), "wait")...)
	cmd.Stdout = nil
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	report := h.Must(t, dir, h.Omptel, "report", "omptel-traces").Stdout
	h.Contains(t, report, fmt.Sprintf("storm (pid %d) is still running", cmd.Process.Pid))
	if strings.Contains(report, "In flight") {
		t.Errorf("its open kernel is told as trouble:\n%s", report)
	}
}
