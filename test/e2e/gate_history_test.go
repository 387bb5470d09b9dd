package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// A commit is an edit of testdata/history, and the verdict that its author wants.
type commit struct {
	subject string
	edits   []replacement
	rename  [2]string // a file's old and new name
	merged  bool      // it stays, with the baseline that the verdict advises; any other commit is taken back

	status                 int
	worse, better, moved   []blame // all the lines that the verdict names as such
	newTests, removedTests []string
	totals                 map[string][2]int // net totals, before and after
	says, doesNotSay       []string
	advisesNothing         bool // there is no command that updates the baseline
	testsPass              bool // with status 2: ctest itself notices no failure
}

type replacement struct{ file, old, new string }

// A blame is a line that a verdict names, and the tests in which it changed.
// The marker is text on that line, or for deleted code on the line that it had.
type blame struct {
	file, marker, reason string
	tests                []string
}

const (
	solverSource  = "src/solver.cpp"
	renamedSource = "src/plate.cpp"
	haloSource    = "tests/halo.cpp"
	restartScript = "tests/restart.sh"
	projectFile   = "CMakeLists.txt"
	teamsLoop     = "#pragma omp target teams distribute parallel for"
	fallsBack     = "no longer runs on a device"
)

func appendTo(file, old, more string) replacement { return replacement{file, old, old + more} }

func newTest(words string) replacement {
	return appendTo(projectFile, "enable_testing()\n", "add_test(NAME "+words+")\n")
}

func inEachStep(statement string) replacement {
	return appendTo(solverSource, "    rescale(field);\n", "    "+statement+"\n")
}

var (
	solverTests = []string{"converge", "restart"}
	killResumed = inEachStep("if (argc > 2 && t == 2) raise(9);")
	fluxLambda  = "  forall(n, [=](int i) { flux[i] = u[i] / 2; });\n"
	clampLambda = "  forall(n, [=](int i) { u[i] = u[i] < 0 ? 0 : u[i]; }); // clamp\n"
)

// The solver makes 120 steps in three processes: 100 in the test converge, and twice 10 in restart.
// At first a step has 6 kernels, and the two ranks of exchange have 5 each: 730 in all.
// The solver copies from the device twice in each process, and a rank 5 times: 16 in all.
var history = []commit{
	{
		subject: "Add a licence", merged: true, advisesNothing: true,
		edits: []replacement{{solverSource, "// solver STEPS", "// Copyright\n// Licence\n\n// solver STEPS"}},
	},

	// Runs that never finished.
	{
		subject: "Give up when the solver diverges", status: 2,
		edits: []replacement{inEachStep("if (t == 2) return 1;")},
		says:  []string{"status 8", "--allow-failed"}, // ctest's status for a failed test
	},
	{
		subject: "Be killed behind the script", status: 2,
		edits: []replacement{killResumed},
		says:  []string{"--allow-failed"},
	},
	{
		subject: "Be killed behind a script that hides it", status: 2, testsPass: true,
		edits: []replacement{killResumed, {restartScript, "\"$1\" 10\n\"$1\" 10 resume", "\"$1\" 10 resume | tee restart.log"}},
		says:  []string{"no clean exit of solver in test restart"},
	},
	{
		subject: "Abort on a bad halo", status: 2,
		edits: []replacement{appendTo(haloSource, "MPI_SUM, MPI_COMM_WORLD);\n", "    if (round == 1) MPI_Abort(MPI_COMM_WORLD, 3);\n")},
		says:  []string{"--allow-failed"},
	},
	{
		subject: "Download the halo for a checksum", status: 1,
		edits:  []replacement{appendTo(haloSource, "round++) {\n", "    download(halo, width); // checksum\n")},
		worse:  []blame{{haloSource, "// checksum", "grew", []string{"exchange"}}},
		totals: map[string][2]int{"d2h_copies": {16, 26}},
		says:   []string{"copies from device 0 → 10"},
	},

	// Kernels that got slower with the same counts, or fewer.
	{
		subject: "Simplify a pragma, and lose its teams", status: 1,
		edits: []replacement{{solverSource, teamsLoop + " map(to: weights)", "#pragma omp target parallel for map(to: weights)"}},
		worse: []blame{{solverSource, "// relax", "single_team", solverTests}},
		says:  []string{"lost its teams"},
	},
	{
		subject: "Offload only large plates", status: 1,
		edits:  []replacement{{solverSource, " // scale", " if(target: u[0] > 1e9) // scale"}},
		worse:  []blame{{solverSource, "// scale", "vanished", solverTests}},
		totals: map[string][2]int{"kernels": {730, 610}},
		says:   []string{fallsBack},
	},

	// Work behind the portability layer.
	{
		subject: "Swap two lambdas", advisesNothing: true,
		edits: []replacement{{solverSource, fluxLambda, ""}, appendTo(solverSource, "u[i] -= flux[i]; });\n", fluxLambda)},
	},
	{
		subject: "Clamp before each step", status: 1, merged: true,
		edits:  []replacement{appendTo(solverSource, "static void step(double *u, double *flux) {\n", clampLambda)},
		worse:  []blame{{solverSource, "// clamp", "grew", solverTests}},
		totals: map[string][2]int{"kernels": {730, 850}},
		says:   []string{"kernel launches 0 → 120"},
	},
	{
		subject: "Download the field in each step", status: 1,
		edits:  []replacement{inEachStep("download(field, n); // debugging")},
		worse:  []blame{{solverSource, "// debugging", "grew", solverTests}},
		totals: map[string][2]int{"d2h_copies": {16, 136}},
		says:   []string{"copies from device 0 → 120", "960 KiB"},
	},

	// Tests come and go. A step has 7 kernels now.
	{
		subject: "Add a smoke test", merged: true,
		edits:    []replacement{newTest("smoke COMMAND solver 2")},
		newTests: []string{"smoke"},
	},
	{
		subject: "Add a test, and checkpoint long runs", status: 1,
		edits:    []replacement{newTest("short COMMAND solver 5"), inEachStep("if (t % 25 == 24) download(field, n); // checkpoint")},
		worse:    []blame{{solverSource, "// checkpoint", "grew", []string{"converge"}}},
		newTests: []string{"short"},
		says:     []string{"copies from device 0 → 4", "converge"},
	},
	{
		subject: "Add a soak test that breaks the budget", status: 1, advisesNothing: true,
		edits:    []replacement{newTest("soak COMMAND solver 50")},
		worse:    []blame{{solverSource, "// relax", "budget", nil}},
		newTests: []string{"soak"},
		says:     []string{"over the budget for relax", "kernel launches 172", "budget is 150"},
	},
	{
		subject: "Remove the smoke test", merged: true,
		edits:        []replacement{{projectFile, "add_test(NAME smoke COMMAND solver 2)\n", ""}},
		removedTests: []string{"smoke"},
	},

	// Kernels that are gone on purpose.
	{
		subject: "Delete a kernel that has no effect", merged: true,
		edits: []replacement{{solverSource, "    wipe(fluxes);\n", ""}, {solverSource,
			"static void wipe(double *flux) {\n" + teamsLoop + " // wipe\n  for (int i = 0; i < n; i++) flux[i] = 0;\n}\n\n", ""}},
		better: []blame{{solverSource, "// wipe", "removed", solverTests}},
		totals: map[string][2]int{"kernels": {850, 730}},
	},
	{
		subject: "Fuse two kernels", merged: true,
		edits:  []replacement{{solverSource, "u[i] *= 2;\n" + teamsLoop + " // shift\n  for (int i = 0; i < n; i++) u[i] += 1;", "u[i] = 2 * u[i] + 1;"}},
		better: []blame{{solverSource, "// shift", "removed", solverTests}},
		totals: map[string][2]int{"kernels": {730, 610}},
	},
	{
		subject: "Fuse the clamp into the next lambda", merged: true,
		edits:  []replacement{{solverSource, clampLambda, ""}, {solverSource, "flux[i] = u[i] / 2;", "flux[i] = u[i] < 0 ? 0 : u[i] / 2;"}},
		better: []blame{{solverSource, "// clamp", "removed", solverTests}},
		totals: map[string][2]int{"kernels": {610, 490}},
	},

	// Copies.
	{
		subject: "Add an entry to the table", status: 1,
		edits: []replacement{{solverSource, "table[19200]", "table[19201]"}},
		worse: []blame{{solverSource, "// table", "grew", solverTests}},
		says:  []string{"460,800 B → 460,824 B (+24 B"}, // three processes
	},
	{
		subject: "Move the diagnostics into a function", merged: true,
		edits: []replacement{
			{solverSource, "#pragma omp target update from(fluxes) // diagnostics\n", "  diagnose();\n"},
			{solverSource, "int main(", "static void diagnose() {\n#pragma omp target update from(fluxes) // diagnostics\n}\n\nint main("}},
		moved:      []blame{{solverSource, "// diagnostics", "moved", solverTests}},
		doesNotSay: []string{"%"},
	},
	{
		subject: "Map the weights once", merged: true,
		edits:  []replacement{{solverSource, "map(to: field)", "map(to: field, weights)"}},
		better: []blame{{solverSource, "// relax", "shrank", solverTests}},
		moved:  []blame{{solverSource, "// fields", "moved", solverTests}},
		says:   []string{"copies to device 120 → 0"},
	},
	{
		subject: "Rename the file and a function", merged: true,
		edits:  []replacement{{projectFile, solverSource, renamedSource}, {solverSource, "rescale(", "normalize("}, {solverSource, "step(", "advance("}},
		rename: [2]string{solverSource, renamedSource},
		moved: []blame{
			{renamedSource, "u[i] / 2", "moved", solverTests}, {renamedSource, "u[i] -= flux[i]", "moved", solverTests},
			{renamedSource, "// relax", "moved", solverTests}, {renamedSource, "// scale", "moved", solverTests},
			{renamedSource, "// diagnostics", "moved", solverTests}, {renamedSource, "// table", "moved", solverTests},
			{renamedSource, "// fields", "moved", solverTests}, {renamedSource, "// result", "moved", solverTests}},
		doesNotSay: []string{"%"},
	},
}

// TestGateOverAHistory plays each commit as CI would: it builds, and runs the CTest recipe.
func TestGateOverAHistory(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ctest(t, "offload_trace")
	h.Must(t, p.source, h.Omptel, "baseline", p.traces, "-o", "offload.json")
	for _, c := range history {
		before := p.files
		after := c.apply(t, before)
		p.checkOut(t, after)
		t.Run(c.subject, func(t *testing.T) {
			recipe := p.ctest(t, "offload_gate")
			if (recipe.Status == 0) != (c.status == 0) {
				t.Errorf("ctest ended with status %d:\n%s", recipe.Status, recipe.Stdout)
			}
			if c.status == 2 {
				c.checkRefusal(t, p, recipe)
			} else {
				c.checkVerdict(t, p, recipe, before)
			}
		})
		if !c.merged {
			p.files = before
		}
	}
}

// apply returns the files after the commit.
func (c commit) apply(t *testing.T, before map[string]string) map[string]string {
	files := maps.Clone(before)
	for _, edit := range c.edits {
		if !strings.Contains(files[edit.file], edit.old) {
			t.Fatalf("%s: %q is not in %s", c.subject, edit.old, edit.file)
		}
		files[edit.file] = strings.ReplaceAll(files[edit.file], edit.old, edit.new)
	}
	if from, to := c.rename[0], c.rename[1]; from != "" {
		files[to] = files[from]
		delete(files, from)
	}
	return files
}

func (c commit) checkRefusal(t *testing.T, p *project, recipe h.Result) {
	if passed := strings.Contains(recipe.Stdout, "offload_gate (Failed)"); passed != c.testsPass {
		t.Errorf("the gate should run only if the traced tests pass:\n%s", recipe.Stdout)
	}
	for _, r := range []h.Result{p.diff(t, "text"), h.Run(t, p.source, h.Omptel, "baseline", p.traces)} {
		t.Log(r.Stdout, r.Stderr)
		h.Contains(t, r.Stderr, c.says...)
		if r.Status != 2 || r.Stdout != "" {
			t.Errorf("status %d, want 2 and no output", r.Status)
		}
	}
	h.Must(t, p.source, h.Omptel, "baseline", p.traces, "--allow-failed")
}

type blamedChange struct {
	change
	Tests []string
}

type historyVerdict struct {
	Regressions, Improvements, Moved []blamedChange
	NewTests                         []string `json:"new_tests"`
	RemovedTests                     []string `json:"removed_tests"`
	Totals                           []struct {
		Metric    string
		Base, New int
	}
}

var (
	updateAdvice = regexp.MustCompile(`omptel baseline .*`)
	beforeAfter  = regexp.MustCompile(`([\d.,]+(?: \w*B)?) → ([\d.,]+(?: \w*B)?)`)
)

func (c commit) checkVerdict(t *testing.T, p *project, recipe h.Result, before map[string]string) {
	text := p.diff(t, "text")
	t.Log("\n", text.Stdout, text.Stderr)
	if text.Status != c.status {
		t.Errorf("status %d, want %d", text.Status, c.status)
	}
	c.checkWording(t, text.Stdout)
	h.Contains(t, recipe.Stdout, append([]string{"Judged: run ", "ctest in " + p.traces}, c.says...)...)

	v := h.Decode[historyVerdict](t, p.diff(t, "json").Stdout)
	checkBlame(t, "regressions", v.Regressions, c.worse, p.files, before)
	checkBlame(t, "improvements", v.Improvements, c.better, p.files, before)
	checkBlame(t, "moves", v.Moved, c.moved, p.files, before)
	if !slices.Equal(v.NewTests, c.newTests) || !slices.Equal(v.RemovedTests, c.removedTests) {
		t.Errorf("new tests %q and removed tests %q, want %q and %q", v.NewTests, v.RemovedTests, c.newTests, c.removedTests)
	}
	totals := map[string][2]int{}
	for _, total := range v.Totals {
		totals[total.Metric] = [2]int{total.Base, total.New}
	}
	for metric, want := range c.totals {
		if totals[metric] != want {
			t.Errorf("the total of %s is %v, want %v", metric, totals[metric], want)
		}
		h.Contains(t, text.Stdout, fmt.Sprintf("%d → %d", want[0], want[1]))
	}
	for _, b := range c.better {
		if b.reason == "removed" {
			h.Contains(t, text.Stdout, "removed from the program")
		}
	}
	for _, b := range c.worse {
		line := h.LineOf(t, p.files[b.file], b.marker)
		h.Contains(t, text.Stdout, fmt.Sprintf("%s:%d", b.file, line))
		h.Contains(t, p.diff(t, "github").Stdout, fmt.Sprintf("::error file=%s,line=%d,", b.file, line))
	}

	advice := updateAdvice.FindString(text.Stdout)
	if (advice == "") != c.advisesNothing {
		t.Errorf("the advice is %q", advice)
	}
	if c.merged && advice != "" {
		h.Must(t, p.source, p.path, "sh", "-c", advice)
		if again := p.diff(t, "text"); again.Status != 0 || updateAdvice.MatchString(again.Stdout) {
			t.Errorf("after %s: %+v", advice, again)
		}
	}
}

func (c commit) checkWording(t *testing.T, text string) {
	h.Contains(t, text, slices.Concat(c.says, c.newTests, c.removedTests)...)
	for _, words := range append([]string{"ranks", "$_", fallsBack}, c.doesNotSay...) {
		if strings.Contains(text, words) && !slices.Contains(c.says, words) {
			t.Errorf("the verdict says %q", words)
		}
	}
	for _, amounts := range beforeAfter.FindAllStringSubmatch(text, -1) {
		if amounts[1] == amounts[2] {
			t.Errorf("the verdict shows a change as %s", amounts[0])
		}
	}
}

// checkBlame holds the changes against all the lines that should be named. A peak of memory is at no line.
func checkBlame(t *testing.T, kind string, changes []blamedChange, blames []blame, files, before map[string]string) {
	var got, want []string
	for _, c := range changes {
		if c.Reason != "peak" {
			got = append(got, fmt.Sprintf("%s:%d %s in %v", c.File, c.Line, c.Reason, c.Tests))
		}
	}
	for _, b := range blames {
		source := files[b.file]
		if b.reason == "removed" {
			source = before[b.file]
		}
		want = append(want, fmt.Sprintf("%s:%d %s in %v", b.file, h.LineOf(t, source, b.marker), b.reason, b.tests))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", kind, got, want)
	}
}

// A project is a checkout of testdata/history, and its build.
type project struct {
	source, build, traces string
	path                  string            // the setting of PATH that finds omptel
	files                 map[string]string // the newest commit's
	onDisk                map[string]string
}

func newProject(t *testing.T) *project {
	p := &project{source: t.TempDir(), build: t.TempDir(), path: "PATH=" + filepath.Dir(h.Omptel) + ":" + os.Getenv("PATH")}
	p.traces = filepath.Join(p.build, "offload", "traces")
	files := map[string]string{".git/HEAD": "", "omptel.cmake": h.Read(t, h.Path("examples/ci/omptel.cmake"))}
	for _, name := range []string{projectFile, "omptel.yaml", "port/port.hpp", solverSource, haloSource, restartScript} {
		files[name] = h.Read(t, h.Path("test/e2e/testdata/history/"+name))
	}
	p.checkOut(t, files)
	h.Must(t, p.build, p.path, "cmake", "-DCMAKE_CXX_COMPILER=clang++-22", "-DMPIRUN="+strings.Join(h.MPIRun("2"), ";"), p.source)
	return p
}

// checkOut writes only the files that differ, so that builds are incremental.
func (p *project) checkOut(t *testing.T, files map[string]string) {
	for name := range p.onDisk {
		if _, kept := files[name]; !kept {
			h.Must(t, p.source, "rm", name)
		}
	}
	for name, content := range files {
		if old, there := p.onDisk[name]; !there || old != content {
			h.Write(t, filepath.Join(p.source, name), content)
		}
	}
	p.files, p.onDisk = files, files
}

// ctest builds, and runs one of the recipe's tests with those that it needs.
func (p *project) ctest(t *testing.T, test string) h.Result {
	h.Must(t, p.build, "cmake", "--build", ".")
	return h.Run(t, p.build, "CTEST_PARALLEL_LEVEL=3", "OMP_NUM_THREADS=1", "ctest", "--verbose", "-R", test)
}

// diff repeats the recipe's last step, whose status ctest does not pass on.
func (p *project) diff(t *testing.T, format string) h.Result {
	return h.Run(t, p.source, h.Omptel, "diff", "--format", format, "offload.json", p.traces)
}
