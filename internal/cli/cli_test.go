package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var age = regexp.MustCompile(`\d+ \w+ ago|just now|"age_seconds": \d+`)

// inFixtures works in a copy of format 1's fixtures: examples/heat.c with a side of 8, and 4 steps.
func inFixtures(t *testing.T) (golden string) { return inFixturesOf(t, "v1") }

func inFixturesOf(t *testing.T, version string) (golden string) {
	golden, _ = filepath.Abs("testdata")
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/"+version)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, name := range []string{"COLUMNS", "OMPTEL_MAX_SPANS", "OTEL_TRACES_SAMPLER"} {
		t.Setenv(name, "")
	}
	return golden
}

func run(command string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = Main(strings.Fields(command), &out, &errs).Status
	return out.String(), errs.String(), status
}

func TestFormat1StillOpens(t *testing.T) {
	inFixtures(t)
	stdout, stderr, status := run("diff offload.json heat.omptel --budget kernels=4 --budget h2d_bytes=4096 --budget d2h_copies=7")
	if status != 1 || stderr != "" || !strings.Contains(stdout, "copies from device 8, and the budget is 7") || !strings.Contains(stdout, ": 1 regression.") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestGolden(t *testing.T) {
	golden := inFixtures(t)
	journal, _ := os.ReadFile("heat.omptel")
	newer := append([]byte(nil), journal...)
	newer[8] = 99
	baseline, _ := os.ReadFile("offload.json")
	_ = os.Mkdir("bad", 0o777)
	for name, content := range map[string]string{
		"empty.omptel": "", "foreign.omptel": "\x7fELF and so on", "newer.omptel": string(newer), "cut.omptel": string(journal[:34000]),
		"windows.json":  "\ufeff" + strings.ReplaceAll(string(baseline), "\n", "\r\n"),
		"conflict.json": strings.Replace(string(baseline), "\n", "\n<<<<<<< HEAD\n", 1),
		"newer.json":    `{"omptel_baseline": 99}`,
		"better.json":   strings.Replace(string(baseline), `"h2d_copies": 8`, `"h2d_copies": 4`, 1),
	} {
		if err := os.WriteFile("bad/"+name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	for name, commands := range map[string][]string{
		"report": {"report heat.omptel", "report heat.omptel -f markdown", "report heat.omptel -f json"},
		"dump":   {"dump heat.omptel"},
		"diff": {
			"baseline heat.omptel", "diff bad/windows.json heat.omptel", "diff heat.omptel bad/better.json", "diff bad/better.json heat.omptel",
			"diff bad/better.json heat.omptel -f json", "diff bad/better.json heat.omptel -f markdown",
			"diff bad/better.json heat.omptel -f junit", "diff bad/better.json heat.omptel -f github",
		},
		"errors": {
			"report absent.omptel", "report bad/empty.omptel", "dump bad/foreign.omptel", "export -f otlp-json bad/newer.omptel",
			"baseline bad/cut.omptel", "diff bad/conflict.json heat.omptel", "diff bad/newer.json heat.omptel",
			"report", "report heat.omptel -f xml", "report heat.omptel --rank x", "report heat.omptel --run other",
			"report heat.omptel --rank 3", "report heat.omptel --site stop", "export heat.omptel -f pprof -o none.pb.gz --site stop",
			"export heat.omptel -f otlp-json -o none.json --from 1h",
			"report heat.omptel -o heat.omptel", "diff offload.json heat.omptel --budget kernel=1", "reprot",
		},
	} {
		var got strings.Builder
		for _, command := range commands {
			stdout, stderr, status := run(command)
			fmt.Fprintf(&got, "$ omptel %s\n%s-- stderr\n%s-- status %d\n\n", command, age.ReplaceAllString(stdout, "AGE"), stderr, status)
		}
		checkGolden(t, filepath.Join(golden, name+".txt"), got.String())
	}
}
