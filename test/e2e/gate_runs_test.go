package e2e

import (
	"bufio"
	"strings"
	"testing"

	h "omptel/test/harness"
)

const endingSource = "test/e2e/testdata/ending.c"

// ending is a script, and what baseline makes of its trace. $0 is omptel, $1 the program, and $MPI starts two ranks.
type ending struct {
	script  string
	refusal string // "" if the run is taken
	allowed bool   // by --allow-failed
}

func checkEndings(t *testing.T, program string, endings map[string]ending) {
	t.Helper()
	for name, e := range endings {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			h.Run(t, dir, "LIB="+h.Library, "MPI="+strings.Join(h.MPIRun("2"), " "), "sh", "-c", e.script, h.Omptel, program)
			switch {
			case e.refusal == "":
				h.Must(t, dir, h.Omptel, "baseline", "omptel-traces")
			case e.allowed:
				mustRefuse(t, dir, e.refusal)
				h.Contains(t, h.Must(t, dir, h.Omptel, "baseline", "--allow-failed", "omptel-traces").Stderr, e.refusal, "may be too low")
			default:
				mustRefuse(t, dir, e.refusal)
				mustRefuse(t, dir, e.refusal, "--allow-failed")
			}
		})
	}
}

func TestGateJudgesHowARunEnded(t *testing.T) {
	t.Parallel()
	const suite = "export OMPTEL_RUN_ID=ci; "
	checkEndings(t, h.Build(t, endingSource), map[string]ending{
		"status":                      {"$0 run -q $1 fail", "exited with status 1", true},
		"signal":                      {"$0 run -q $1 kill", "ended by signal 9", true},
		"behind a script":             {`$0 run -q sh -c "$1 kill; true"`, "no process of run", false},
		"library alone":               {"OMP_TOOL_LIBRARIES=$LIB $1 kill", "no process of run", false},
		"one test killed":             {`$0 run -q sh -c "$1; OMPTEL_TEST=b $1 kill; $1"`, "no clean exit of ending in test b", true},
		"second repetition":           {`$0 run -q --repeat 3 sh -c "$1; mkdir once"`, ".2 of sh exited with status 1", true},
		"first of a suite":            {suite + "OMPTEL_TEST=a $0 run -q $1 fail; $0 run -q $1", "in test a, which exited with status 1", true},
		"parallel suite":              {suite + "for how in a b fail c d; do $0 run -q $1 $how & done; wait", "which exited with status 1", true},
		"test not traced":             {suite + "$0 run -q $1; $0 run -q env OMP_TOOL=disabled $1", "left no journal", false},
		"good suite":                  {script: suite + "for p in $1 true $1; do $0 run -q --strict $p || rm -r omptel-traces & done; wait"},
		"worker":                      {script: "$0 run -q $1 worker"},
		"killed worker":               {"$0 run -q $1 'killed worker'", "no clean exit of ending", true},
		"killed child":                {"$0 run -q $1 'killed child'", "no clean exit of ending", true},
		"exec behind a script":        {script: `$0 run -q sh -c "$1 become; true"`},
		"exec with the library alone": {script: suite + "OMP_TOOL_LIBRARIES=$LIB $1 exec"},
		"daemon":                      {script: `$0 run -q sh -c "$1 daemon | cat"`},
		"_exit":                       {script: "$0 run -q $1 _exit"},
		"_exit in a script":           {script: `$0 run -q sh -c "$1 _exit; true"`},
		"exec":                        {script: "$0 run -q $1 exec"},
		"older omptel":                {script: "$0 run -q $1 fail; rm omptel-traces/*.omptel-exit"},
	})
}

func TestGateJudgesHowRanksEnded(t *testing.T) {
	t.Parallel()
	checkEndings(t, h.Build(t, endingSource, append(h.MPIFlags(t), "-DWITH_MPI")...), map[string]ending{
		"abort":              {"$0 run -q $MPI $1 abort", "exited with status", true},
		"abort in a rank":    {"$MPI $0 run $1 abort", "rank ", true},
		"one rank fails":     {"$MPI $0 run $1 fail", "which exited with status 1", true},
		"one rank killed":    {`$0 run -q $MPI sh -c "$1 kill; true"`, "no clean exit of rank 1 of ending", true},
		"no rank is traced":  {"$MPI $0 run $1; $MPI $0 run true", "holds 2 runs", false},
		"a step before each": {script: `$MPI sh -c "$0 run --strict true && $0 run --strict $1"`},
	})
}

func TestGateRefusesARunThatGoesOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cmd := h.Command(t, dir, h.Omptel, "run", h.Build(t, endingSource), "wait")
	_, _ = cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	mustRefuse(t, dir, "is still running: omptel run", "--allow-failed")
	// The process shows it too, as when a script has left it running.
	h.Must(t, dir, "sh", "-c", "mkdir apart && mv omptel-traces/*.omptel-exit apart")
	mustRefuse(t, dir, "has not ended; wait for it", "--allow-failed")
	h.Must(t, dir, "sh", "-c", "mv apart/* omptel-traces")
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	mustRefuse(t, dir, "had its omptel run killed")
}

func TestDiffOfAFailedRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Run(t, dir, "sh", "-c", "$0 run -q -o ok $1; $0 run -q -o bad $1 fail", h.Omptel, h.Build(t, endingSource))
	for _, sides := range []string{"ok bad", "bad ok", "ok bad/*.omptel"} {
		if r := h.Run(t, dir, "sh", "-c", "$0 diff "+sides, h.Omptel); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, "--allow-failed") {
			t.Errorf("%s: %+v", sides, r)
		}
	}
	h.Contains(t, h.Must(t, dir, h.Omptel, "diff", "--allow-failed", "ok", "bad").Stderr, "exited with status 1")
}

func TestAScriptCannotHideANewExitStatus(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, "sh", "-c", `$0 run -q -o ok sh -c "$1; true" && $0 run -q -o bad sh -c "$1 fail; true" &&
		$0 baseline ok -o ok.json && $0 baseline bad -o bad.json`, h.Omptel, h.Build(t, endingSource))
	for _, base := range []string{"ok", "ok.json"} {
		if r := h.Run(t, dir, h.Omptel, "diff", base, "bad"); r.Status != 2 || !strings.Contains(r.Stderr, "a new exit with status 1") {
			t.Errorf("against %s: %+v", base, r)
		}
	}
	// A test may be meant to fail.
	h.Must(t, dir, h.Omptel, "diff", "bad.json", "bad")
}

func TestFailOnJudgesAProgramThatStartsItselfAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "-q", h.Build(t, endingSource), "exec")
	r := h.Must(t, dir, h.Omptel, "report", "omptel-traces", "--fail-on", "leak,single_team")
	h.Contains(t, r.Stdout, "became another program by exec")
}

func TestRunStrict(t *testing.T) {
	t.Parallel()
	program := h.Build(t, endingSource)
	check := func(words []string, script, stdout, message string) {
		t.Helper()
		r := h.Run(t, t.TempDir(), append(words, "sh", "-c", script+"; echo $?", h.Omptel, program)...)
		if r.Stdout != stdout || !strings.Contains(r.Stderr, message) {
			t.Errorf("%s: %+v", script, r)
		}
	}
	check(nil, "$0 run --strict $1", "0\n", "the trace is in")
	check(nil, "$0 run --strict $1 fail", "1\n", "the trace is in")
	check(nil, "touch f; $0 run -o f/t echo ran", "ran\n0\n", "not tracing")
	check(nil, "touch f; $0 run --strict -o f/t echo ran", "2\n", "does not run echo")
	check(nil, "touch f; PMI_RANK=0 PMI_SIZE=2 $0 run --strict -o f/t echo ran", "2\n", "does not run echo")
	check(nil, "$0 run --strict true", "2\n", "left no trace")

	// The disk holds an older run, and then has room for nothing, or only for the small files.
	const disk = "mkdir t; mount -t tmpfs -o size=1m none t; $0 run -q -o t $1; cat /dev/zero >t/filler; "
	mount := unshared(t, "--mount")
	check(mount, disk+"$0 run -o t $1; echo $?; $0 baseline t", "0\n2\n", "as when the disk is full")
	check(mount, disk+"truncate -s -32k t/filler; $0 run --strict -o t $1; echo $?; $0 baseline t", "2\n2\n", "had no room for a journal")
}
