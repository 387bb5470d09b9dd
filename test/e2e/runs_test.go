package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"omptel/internal/cli/runs"
	h "omptel/test/harness"
)

// unshared is the words that run a command as root in new namespaces. It leaves
// the test out where the system forbids that, as container engines do by default.
func unshared(t *testing.T, flags ...string) []string {
	t.Helper()
	words := append([]string{"unshare", "--user", "--map-root-user"}, flags...)
	if r := h.Run(t, "", append(words, "true")...); r.Status != 0 {
		h.LeaveOut(t, "needs namespaces, which are not allowed here: "+r.Stderr)
	}
	return slices.Clip(words)
}

// runIDs returns the ids of the runs that have journals in the default folder.
func runIDs(t *testing.T, dir string) []string {
	t.Helper()
	return h.Decode[struct{ Runs []string }](t, h.Must(t, dir, h.Omptel, "report", "--all", "--format", "json", "omptel-traces").Stdout).Runs
}

func mustRefuse(t *testing.T, dir, reason string, flags ...string) {
	t.Helper()
	if r := h.Run(t, dir, append([]string{h.Omptel, "baseline", "omptel-traces"}, flags...)...); r.Status != 2 || !strings.Contains(r.Stderr, reason) {
		t.Errorf("baseline %v ended with %d, and should refuse with %q:\n%s", flags, r.Status, reason, r.Stderr)
	}
}

func TestProgramsInASlurmShellAreRunsOfTheirOwn(t *testing.T) {
	t.Parallel()
	heat, dir := h.Build(t, "examples/heat.c"), t.TempDir()
	// script gives the shell a terminal, as srun -n 2 --pty does.
	shell := `export SLURM_TASK_PID=$$; $HEAT 4 2; setsid -w $HEAT 4 2; $COMMAND run $HEAT 4 2; true`
	out := h.Must(t, dir, h.Traced("HEAT="+heat, "COMMAND="+h.Omptel, "SHELL=/bin/sh", "SLURM_JOB_ID=9", "SLURM_STEP_ID=0", "SLURM_PROCID=0",
		"SLURM_STEP_NUM_TASKS=2", "SLURM_PTY_PORT=4000", "script", "-qec", shell, "/dev/null")...).Stdout
	h.Contains(t, out, "the trace is in")
	if ids, r := runIDs(t, dir), h.ReportOf(t, dir, "--all"); len(ids) != 3 || len(r.Warnings) > 0 {
		t.Errorf("%q, %q", ids, r.Warnings)
	}
}

func TestRequeuedJob(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	twice := func(id string) string {
		dir := t.TempDir()
		for _, count := range []string{"", "1"} {
			h.Must(t, dir, h.Traced("OMPTEL_RUN_ID="+id, "SLURM_RESTART_COUNT="+count, "SLURM_JOB_ID=9", "SLURM_STEP_ID=0", "SLURM_PROCID=0", heat, "4", "2")...)
		}
		return dir
	}
	if r := h.ReportOf(t, twice("")); r.Totals != h.HeatTotals(4, 2) || len(r.Warnings) > 0 {
		t.Errorf("%+v", r)
	}
	dir := twice("job9")
	h.Contains(t, strings.Join(h.ReportOf(t, dir).Warnings, ""), "(0) more than once")
	h.Contains(t, h.Must(t, dir, h.Omptel, "export", "--format", "otlp-json", "omptel-traces").Stderr, "(0) more than once")
	mustRefuse(t, dir, "would count ranks twice")
	h.Must(t, dir, h.Omptel, "baseline", "--all", "omptel-traces")
}

func TestContainersWithTheSameHostAndPid(t *testing.T) {
	t.Parallel()
	heat, container := h.Build(t, "examples/heat.c"), unshared(t, "--pid", "--fork", "--mount-proc")
	for _, command := range [][]string{{heat}, {h.Omptel, "run", heat}, h.MPIRun("2", heat)} {
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(slices.Concat([]string{"sh", "-c", `"$@" & "$@"; wait`, "sh"}, container, command, []string{"4", "2"})...)...)
		// Without the date and the time, the ids must still differ.
		if ids := runIDs(t, dir); len(ids) != 2 || ids[0][len(ids[0])-6:] == ids[1][len(ids[1])-6:] {
			t.Errorf("%q: %q", command, ids)
		}
	}
}

func TestRanksThatRightlyAppearTwice(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	for cause, command := range map[string][]string{
		"each started several programs": h.MPIRun("2", "sh", "-c", "$0 4 2; timeout 600 $0 4 2", heat),
		"it holds several jobs":         append([]string{"sh", "-c", `"$@"; "$@"`, "sh"}, h.MPIRun("2", heat, "4", "2")...),
	} {
		dir := t.TempDir()
		run := append([]string{"OMPTEL_RUN_ID=ci", h.Omptel, "run", "--"}, command...)
		h.Contains(t, h.Must(t, dir, run...).Stderr, "(0, 1) more than once, because "+cause)
		if got := h.ReportOf(t, dir).Totals; got != h.HeatTotals(4, 8) {
			t.Errorf("%s: %+v", cause, got)
		}
		h.Must(t, dir, h.Omptel, "baseline", "omptel-traces", "-o", "base.json")
		h.Must(t, dir, h.Omptel, "diff", "base.json", "omptel-traces")
		h.Must(t, dir, run...)
		mustRefuse(t, dir, "would count ranks twice")
	}
}

func TestFullDiskLeavesOnlyAnEmptyMark(t *testing.T) {
	t.Parallel()
	r := h.Must(t, t.TempDir(), append(unshared(t, "--mount"), "sh", "-c",
		`mkdir full && mount -t tmpfs -o size=4k none full && head -c 4096 /dev/zero >full/filler && $0 run -o full true && find full -type f ! -empty`, h.Omptel)...)
	h.Contains(t, r.Stderr, "not tracing", "no space left")
	if r.Stdout != "full/filler\n" {
		t.Errorf("the folder has %q", r.Stdout)
	}
}

func TestBrokenFiles(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	// trace returns a folder with a run of two processes, and a function for the paths of its files.
	trace := func(flags ...string) (string, func(pattern string) []string) {
		dir := t.TempDir()
		h.Must(t, dir, slices.Concat([]string{"OMPTEL_RUN_ID=r", h.Omptel, "run"}, flags, []string{"sh", "-c", "$0 4 2; $0 4 2", heat})...)
		return dir, func(pattern string) []string {
			paths, _ := filepath.Glob(filepath.Join(dir, "omptel-traces", pattern))
			return paths
		}
	}

	dir, files := trace()
	h.Must(t, files("")[0], "sh", "-ec", `for j in *.omptel; do rm $j.sites; done; mkfifo $j.sites pipe.omptel pipe.omptel-run
		mkdir folder.omptel folder.omptel-run; echo x >._$j; echo x >._a.omptel-run
		echo { >damaged.omptel-run; touch -d yesterday empty.omptel empty.omptel-run damaged.omptel-run`)
	if got := h.ReportOf(t, dir).Totals; got != h.HeatTotals(4, 4) {
		t.Errorf("%+v", got)
	}
	h.Must(t, dir, h.Omptel, "baseline", "omptel-traces")
	h.Contains(t, h.Run(t, dir, h.Omptel, "report", "omptel-traces/pipe.omptel").Stderr, "not a regular file")
	for _, name := range []string{"empty.omptel", "empty.omptel-run"} {
		if err := os.Chtimes(files(name)[0], time.Time{}, time.Now()); err != nil {
			t.Fatal(err)
		}
		mustRefuse(t, dir, name+": ")
		h.Must(t, dir, h.Omptel, "baseline", "--run", "r", "omptel-traces")
		h.Must(t, dir, h.Omptel, "report", "omptel-traces")
		h.Must(t, dir, "rm", files(name)[0])
	}
	h.Contains(t, h.Must(t, dir, h.Omptel, "run", heat, "4", "2").Stderr, "the trace is in")

	// A run's own file stops the gate, however old it seems.
	for _, pattern := range []string{"*.omptel", "*.omptel-run"} {
		for _, flags := range [][]string{nil, {"--repeat", "2"}} {
			dir, files = trace(flags...)
			h.Must(t, dir, "sh", "-c", `: >$0; touch -d yesterday $0`, files(pattern)[0])
			mustRefuse(t, dir, "may be a part of run r", "--run", "r")
		}
	}
	dir, files = trace()
	h.Must(t, dir, "sh", "-c", `printf damage | dd of=$0 bs=1 seek=60 conv=notrunc`, files("*.omptel")[0])
	mustRefuse(t, dir, "its header is damaged", "--run", "r")

	// Without a record, the name and the time decide.
	dir = t.TempDir()
	h.Must(t, dir, h.Traced("sh", "-c", "mkdir omptel-traces; touch -d yesterday omptel-traces/heat.node.1.omptel; $0 4 2", heat)...)
	h.Must(t, dir, h.Omptel, "baseline", "omptel-traces")
	h.Must(t, dir, "touch", "omptel-traces/heat.node.1.omptel")
	mustRefuse(t, dir, "may be a part of run")
}

// omptel run works out in Go some facts that the recorder finds in C. Both must come to the same.
func TestTheCommandAndTheRecorderAgree(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	// The launcher is the rank's parent, or else whoever made the socket that PMI_FD names: this test.
	for _, socket := range []string{"PMI_FD=3", "UNRELATED=3"} {
		dir := t.TempDir()
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
		if err != nil {
			t.Fatal(err)
		}
		ours, theirs := os.NewFile(uintptr(pair[0]), "launcher"), os.NewFile(uintptr(pair[1]), "rank")
		cmd := h.Command(t, dir, "PMI_RANK=0", "PMI_SIZE=2", socket, "OMPTEL_TEST= a\xff ", h.Omptel, "run", heat, "4", "2")
		cmd.ExtraFiles = []*os.File{theirs}
		out, err := cmd.CombinedOutput()
		if err := errors.Join(err, ours.Close(), theirs.Close()); err != nil {
			t.Fatalf("%s: %v: %s", socket, err, out)
		}
		found, err := runs.Find(filepath.Join(dir, "omptel-traces"))
		if err != nil || len(found.Runs) != 1 {
			t.Fatalf("%s: %+v, %v", socket, found, err)
		}
		byCommand, byRecorder := found.Runs[0].Exits[0], found.Runs[0].Journals[0]
		if byCommand.Run != byRecorder.Run || byCommand.Test != byRecorder.Test || byCommand.By.PIDSpace != byRecorder.Facts.Text("pid_space") {
			t.Errorf("%s: the command has %+v by %+v, and the recorder %q", socket, byCommand, byCommand.By, byRecorder.Facts)
		}
		launcher := cmd.Process.Pid
		if socket == "PMI_FD=3" {
			launcher = os.Getpid()
		}
		h.Contains(t, byRecorder.Run, fmt.Sprint(launcher, "-"))
	}
}
