package e2e

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	h "omptel/test/harness"
)

// traceFolder is the default folder of journals in a test's own directory.
type traceFolder struct {
	t   *testing.T
	dir string
}

func (f traceFolder) path(name string) string { return filepath.Join(f.dir, "omptel-traces", name) }

func (f traceFolder) names() (names []string) {
	entries, _ := os.ReadDir(f.path(""))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// added returns the files that some work adds.
func (f traceFolder) added(work func()) []string {
	before := f.names()
	work()
	return slices.DeleteFunc(f.names(), func(name string) bool { return slices.Contains(before, name) })
}

func (f traceFolder) trace(words ...string) []string {
	return f.added(func() { h.Must(f.t, f.dir, words...) })
}

// clean checks that exactly the files in stay are left, and returns the output.
func (f traceFolder) clean(flags string, stay ...[]string) string {
	f.t.Helper()
	out := h.Must(f.t, f.dir, append([]string{h.Omptel, "clean", "omptel-traces"}, strings.Fields(flags)...)...).Stdout
	if difference := cmp.Diff(slices.Sorted(slices.Values(slices.Concat(stay...))), f.names()); difference != "" {
		f.t.Fatalf("after clean %s, expected (-) and found (+):\n%s%s", flags, difference, out)
	}
	return out
}

// waiting is a command that has printed a line, and goes on until its input ends.
type waiting struct {
	*exec.Cmd
	input io.Closer
	files []string
}

func (f traceFolder) start(words ...string) *waiting {
	f.t.Helper()
	w := &waiting{Cmd: h.Command(f.t, f.dir, append([]string{"OMPTEL_MODE=record"}, words...)...)}
	w.input, _ = w.StdinPipe()
	output, _ := w.StdoutPipe()
	w.files = f.added(func() {
		if err := w.Start(); err != nil {
			f.t.Fatal(err)
		}
		if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
			f.t.Fatalf("%q: %v", words, err)
		}
	})
	return w
}

func (w *waiting) end() {
	_ = w.input.Close()
	_ = w.Wait()
}

func TestCleanRemovesOldRunsAndNothingElse(t *testing.T) {
	t.Parallel()
	heat, f := h.Build(t, "examples/heat.c"), traceFolder{t, t.TempDir()}
	oldest := f.trace("OMPTEL_RUN_ID=a\x1b[2J\nb", h.Omptel, "run", "--", "sh", "-c", "$0 4 2; $0 4 2", heat)
	untraced := f.trace(h.Omptel, "run", "true")
	plain := f.trace(h.Traced(heat, "4", "2")...)
	newest := f.trace(h.Omptel, "run", heat, "4", "2")
	journal := h.Read(t, f.path(plain[0]))
	old := time.Now().Add(-48 * time.Hour)
	write := func(files map[string]string) []string {
		return f.added(func() {
			for name, content := range files {
				h.Write(t, f.path(name), content)
				_ = os.Chtimes(f.path(name), old, old)
			}
		})
	}
	users := write(map[string]string{
		"notes.omptel": "to do", "empty.omptel": "", "notes.node.1.omptel": "to do", "gone.node.2.omptel.sites": "a list of sites",
		"base.json": "{}", "0123456789abcdef.omptel-run": "mine", ".room-1": "with a view", "folder.node.3.omptel/" + plain[0]: journal,
		"newer.node.4.omptel": journal[:8] + "\x63" + journal[9:], "newer.node.4.omptel.sites": `{"version":1,"journal":"4@1","sites":{}}`,
		// These begin as omptel's files do, or are empty.
		"results.2026.7.omptel": "", "my.survey.9.omptel.sites": `{"version":1,"sites":["Oslo"]}`, ".room-2": "\x00\x00",
		"0123456789abcdef.NOTES.omptel-exit": "",
	})
	users = append(users, f.added(func() {
		_ = syscall.Mkfifo(f.path("fifo.node.5.omptel"), 0o666)
		_ = os.Symlink("../target", f.path("link.node.6.omptel"))
		h.Write(t, filepath.Join(f.dir, "target"), "")
	})...)
	write(map[string]string{
		"gone.node.8.omptel.sites":                         `{"version":1,"journal":"8@1","sites":{}}`,
		"gone.node.8.omptel.sites.8.tmp":                   `{"version":2,"journal":"8@1","sites":{"`,
		"0123456789abcdef." + rand.Text() + ".omptel-exit": "",
	})
	beingWritten := f.added(func() { h.Write(t, f.path(".0123456789abcdef.omptel-run78"), "") })
	all := f.names()

	for flags, message := range map[string]string{
		"omptel-traces": "say which runs", "omptel-traces --dry-run": "say which runs", "omptel-traces --keep -1": "0 or more",
		"omptel-traces --keep 0x2": "0x2", "omptel-traces --older-than 30": "a number and a unit", "absent --keep 1": "absent: no such file", "target --keep 1": "not a directory",
	} {
		if r := h.Run(t, f.dir, append([]string{h.Omptel, "clean"}, strings.Fields(flags)...)...); r.Status != 2 || !strings.Contains(r.Stderr, message) {
			t.Errorf("clean %s: %+v", flags, r)
		}
	}
	h.Contains(t, f.clean("--keep 1 --dry-run", all), "would remove run a?[2J?b of sh", "would remove 3 leftover files", "would remove 3 runs", "would keep 1 run")
	f.clean("--keep 0 --older-than 3d", all)
	h.Contains(t, f.clean("--keep 4 --older-than 0s", oldest, untraced, plain, newest, users, beingWritten), "newer.node.4.omptel: written by a newer omptel")
	f.clean("--keep 2", plain, newest, users, beingWritten)

	for _, name := range []string{"best.omptel", "best.node.10.omptel"} {
		copied := write(map[string]string{name: journal})
		h.Contains(t, f.clean("--keep 1", plain, copied, newest, users, beingWritten), name+" is a copy")
		h.Must(t, f.dir, "mv", f.path(name), ".")
	}
	namesake := write(map[string]string{"00000000deadbeef.omptel-run": `{"id":"my own"}`})
	f.clean("--keep 2", plain, namesake, newest, users, beingWritten)
	h.Must(t, f.dir, "mv", f.path(namesake[0]), ".")
	// This one says that a later run left no trace, so that diff does not take the newest for it.
	failed := f.added(func() { h.Write(t, f.path("0123456789abcdef."+rand.Text()+".omptel-exit"), "") })
	f.clean("--keep 1", newest, failed, users, beingWritten)

	used := h.Must(t, f.path(""), append([]string{"du", "-c", "-k"}, newest...)...).Stdout
	total := strings.Fields(used)[2*len(newest)]
	h.Contains(t, f.clean("--older-than 0s", users, beingWritten), fmt.Sprintf("4 files, %s KiB", total), "removed 1 run and freed "+total+" KiB; kept 0 runs")
	h.Read(t, filepath.Join(f.dir, "target"))
}

func TestACountWithALeadingZeroIsDecimal(t *testing.T) {
	t.Parallel()
	f := traceFolder{t, t.TempDir()}
	var runs [][]string
	for range 11 {
		runs = append(runs, f.trace(h.Omptel, "run", "-q", "true"))
	}
	f.clean("--keep 010", runs[1:]...)
}

// A child that the run's script left behind may offload at any time, and has no journal until then.
func TestCleanKeepsARunWhoseBackgroundChildLives(t *testing.T) {
	t.Parallel()
	f := traceFolder{t, t.TempDir()}
	child := f.start(h.Omptel, "run", "-q", "sh", "-c", `exec 3<&0; cat <&3 >/dev/null 2>&1 & echo`)
	h.Eventually(t, "the end of omptel run", func() bool {
		return strings.Contains(h.Read(t, fmt.Sprintf("/proc/%d/stat", child.Process.Pid)), ") Z")
	})
	f.clean("--keep 0", f.names())
	child.end()
	h.Eventually(t, "the run to be removed", func() bool {
		h.Must(t, f.dir, h.Omptel, "clean", "omptel-traces", "--keep", "0")
		return len(f.names()) == 0
	})
}

func TestCleanKeepsRunsWithALiveProcess(t *testing.T) {
	t.Parallel()
	idle, f := h.Build(t, "test/e2e/testdata/idle.c"), traceFolder{t, t.TempDir()}
	endedRank := f.trace(h.Traced("OMPTEL_RUN_ID=job", "PMI_RANK=0", idle)...)
	rank := f.start(h.Traced("OMPTEL_RUN_ID=job", "PMI_RANK=1", idle)...)
	notOffloaded := f.start(h.Omptel, "run", "sh", "-c", "echo; cat")
	// omptel run has ended, and the program that its script started goes on.
	orphan := f.start(h.Omptel, "run", "-q", "sh", "-c", `mkfifo ready; exec 3<&0; $0 <&3 >ready 2>&1 & head -1 ready; exec 3<&-`, idle)
	h.Eventually(t, "the end of omptel run", func() bool {
		return strings.Contains(h.Read(t, fmt.Sprintf("/proc/%d/stat", orphan.Process.Pid)), ") Z")
	})
	orphan.files = slices.DeleteFunc(f.names(), func(name string) bool {
		return slices.Contains(slices.Concat(endedRank, rank.files, notOffloaded.files), name)
	})
	weeksAgo := time.Now().Add(-1000 * time.Hour)
	for _, name := range f.names() {
		_ = os.Chtimes(f.path(name), weeksAgo, weeksAgo)
	}
	h.Contains(t, f.clean("--keep 0 --assume-ended", endedRank, rank.files, notOffloaded.files, orphan.files),
		fmt.Sprintf("kept run job: rank 1 of idle (pid %d on", rank.Process.Pid), "the omptel run of sh is running", "kept 3 runs")

	for _, w := range []*waiting{rank, notOffloaded} {
		_ = w.Process.Kill()
		w.end()
	}
	f.clean("--keep 0", orphan.files)
	orphan.end()
	h.Eventually(t, "the orphan's run to be removed", func() bool {
		h.Must(t, f.dir, h.Omptel, "clean", "omptel-traces", "--keep", "0")
		return len(f.names()) == 0
	})
}

func TestCleanAndOtherContainersAndNodes(t *testing.T) {
	t.Parallel()
	idle, f := h.Build(t, "test/e2e/testdata/idle.c"), traceFolder{t, t.TempDir()}
	// The script kills the program when its input ends. Another node has another boot id.
	const script = `hostname $1; mkfifo $1.in; $0 <>$1.in & cat; kill -9 $!; wait`
	const otherBoot = `cat /proc/sys/kernel/random/uuid >boot; mount --bind boot /proc/sys/kernel/random/boot_id; `
	inside := slices.Clip(h.Traced(append(unshared(t, "--uts", "--pid", "--fork", "--mount-proc"), "sh", "-c")...))
	container, node := f.start(append(inside, script, idle, "box")...), f.start(append(inside, otherBoot+script, idle, "node7")...)
	h.Contains(t, f.clean("--keep 0 --assume-ended", container.files, node.files), "on node7) is running")
	container.end()
	node.end()
	h.Contains(t, f.clean("--keep 0", node.files), "on node7) has recorded no end, and is not of this machine", "--assume-ended")
	f.clean("--keep 0 --assume-ended")
}

func TestCleanLeavesNoHalfRunThatPassesAsWhole(t *testing.T) {
	t.Parallel()
	heat, f := h.Build(t, "examples/heat.c"), traceFolder{t, t.TempDir()}
	files := f.trace("OMPTEL_RUN_ID=two", h.Omptel, "run", "--", "sh", "-c", "$0 4 2; $0 4 2", heat)
	f.trace(h.Omptel, "run", heat, "4", "2")
	stuck := files[slices.IndexFunc(files, func(name string) bool { return filepath.Ext(name) == ".omptel" })]
	// Not even root can remove a mount point.
	r := h.Run(t, f.dir, append(unshared(t, "--mount"), "sh", "-c", `mount --bind "$1" "$1" && $0 clean omptel-traces --keep 0`, h.Omptel, f.path(stuck))...)
	if r.Status != 2 || len(f.names()) != 2 {
		t.Fatalf("%+v\n%q", r, f.names())
	}
	h.Contains(t, r.Stderr, "cannot remove omptel-traces/"+stuck)
	h.Contains(t, r.Stdout, "removed 1 run and")
	const warning = "omptel clean has removed only a part of a run"
	h.Contains(t, h.Must(t, f.dir, h.Omptel, "report", "omptel-traces", "-f", "json").Stdout, warning)
	if r := h.Run(t, f.dir, h.Omptel, "baseline", "omptel-traces", "--run", "two"); r.Status != 2 || !strings.Contains(r.Stderr, warning) {
		t.Errorf("%+v", r)
	}
	f.clean("--keep 0")
}
